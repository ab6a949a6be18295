// Fits a callback's answer to the page, as React would. A panel that came without content keeps its own, and
// a property that the server has not changed keeps what the user typed or chose. See components/framework/panels.py.
// Each component of Dash's layout is given what the server last `sent` of it, and each panel its `mark`.
fittingroom.panels = (() => {
  const equal = (one, other) => one === other || (typeof one === "object" && JSON.stringify(one) === JSON.stringify(other));
  const answered = new Map(); // The controls whose changes went to the server, and so now take its values.
  const isAnswered = ({ props }) => answered.has(props["data-command"] ?? props["data-option"]);

  function componentsIn(node) {
    if (Array.isArray(node)) return node.flatMap(componentsIn);
    return node?.props ? [node, ...componentsIn(node.props.children)] : [];
  }

  const panelsIn = (node) => componentsIn(node).filter(({ props }) => props["data-panel"]);
  const onPage = () => panelsIn(dash_component_api.getLayout("page"));

  // Gives back `live` itself where Dash has nothing to draw again. With `direct`, which is only for an answer
  // that Dash cannot still drop, a dense tree or a mark is changed in place, and so counts as nothing.
  function merged(live, fresh, how) {
    if (Array.isArray(fresh)) {
      const parts = fresh.map((one, index) => merged(live?.[index], one, how));
      return Array.isArray(live) && live.length === parts.length && parts.every((one, index) => one === live[index]) ? live : parts;
    }
    if (!fresh?.props) return fresh;
    const { children, tree, "data-mark": given, ...sent } = fresh.props;
    const path = sent["data-panel"];
    const known = path ? how.panels.find(({ props }) => props["data-panel"] === path) : live;
    const alike = known?.sent && known.type === fresh.type && ["id", "key", "name"].every((name) => equal(known.sent[name], sent[name]));
    const before = alike ? known : { props: {}, sent: {} };
    const yields = how.yields || isAnswered(fresh);
    const props = { ...before.props };
    for (const name of Object.keys({ ...before.sent, ...sent })) {
      if (!equal(sent[name], before.sent[name]) || (yields && name === "value")) props[name] = sent[name];
    }
    if (tree && tree !== props.inlet?.tree) {
      props.inlet = Object.assign((how.direct && props.inlet) || {}, { tree });
      props.inlet.redraw?.();
    }
    const kept = path && children === null;
    if (!kept) props.children = merged(before.props.children, children, { ...how, yields });
    // A panel that is to be kept, but has left the page meanwhile, waits for a second pass.
    const mark = path && (kept && !alike ? [] : JSON.parse(given));
    const same = alike && equal(sent, before.sent) && Object.keys(props).every((name) => props[name] === before.props[name]);
    return same && (how.direct || equal(mark, known.mark)) ? Object.assign(known, { mark }) : { ...fresh, props, sent, mark };
  }

  return {
    // Outside its panels, an ordinary callback's outputs replace what is there, as Dash has it.
    fit(outputs, isRedraw) {
      for (const [id, props] of Object.entries(outputs)) {
        if (!isRedraw && !panelsIn(props.children).length) continue;
        const live = dash_component_api.getLayout(id.startsWith("{") ? JSON.parse(id) : id).props;
        const how = { panels: panelsIn(live.children), direct: isRedraw };
        if ("children" in props) props.children = merged(isRedraw && live.children, props.children, how);
        for (const name of Object.keys(props)) if (props[name] === (live[name] ?? null)) delete props[name];
        if (!Object.keys(props).length) delete outputs[id];
      }
    },
    // A panel with an answered control is drawn again, in case the server has refused the change.
    marks() {
      const sound = onPage().filter((panel) => !(answered.size && componentsIn(panel).some(isAnswered)));
      return Object.fromEntries(sound.map(({ props, mark }) => [props["data-panel"], mark]));
    },
    waiting: () => onPage().some(({ mark }) => mark?.length === 0),
    answered,
  };
})();
