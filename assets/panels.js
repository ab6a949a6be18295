// Fits a callback's answer to the page, as React would. A panel that came without content keeps its own, and
// a property that the server has not changed keeps what the user typed or chose. See components/framework/panels.py.
fittingroom.panels = (() => {
  const equal = (one, other) => one === other || (typeof one === "object" && JSON.stringify(one) === JSON.stringify(other));
  const answered = new Map(); // The controls whose changes went to the server, and so now take its values.

  function panelsIn(node, found = new Map()) {
    if (Array.isArray(node)) for (const one of node) panelsIn(one, found);
    else if (node?.props) panelsIn(node.props.children, found);
    if (node?.props?.["data-panel"]) found.set(node.props["data-panel"], node);
    return found;
  }

  // Gives back `live` itself where nothing changed, which Dash then does not draw again.
  function merged(live, fresh, panels, yields) {
    if (Array.isArray(fresh)) {
      const parts = fresh.map((one, index) => merged(live?.[index], one, panels, yields));
      return Array.isArray(live) && live.length === parts.length && parts.every((one, index) => one === live[index]) ? live : parts;
    }
    if (!fresh?.props) return fresh;
    const { children, ...sent } = fresh.props;
    const path = sent["data-panel"];
    const known = path ? panels.get(path) : live;
    const alike = known?.sent && known.type === fresh.type && ["id", "key", "name"].every((name) => equal(known.sent[name], sent[name]));
    const before = alike ? known : { props: {}, sent: {} };
    const own = yields || answered.has(sent["data-command"] ?? sent["data-option"]);
    const props = { ...before.props };
    for (const name of Object.keys({ ...before.sent, ...sent })) {
      if (!equal(sent[name], before.sent[name]) || (own && name === "value")) props[name] = sent[name];
    }
    if (!path || children !== null) props.children = merged(before.props.children, children, panels, own);
    else if (!alike) props["data-mark"] = "[]"; // It left the page meanwhile, so it waits for a second pass.
    const same = alike && equal(sent, before.sent) && Object.keys(props).every((name) => props[name] === before.props[name]);
    return same ? known : { ...fresh, props, sent };
  }

  return {
    // Outside its panels, an ordinary callback's outputs replace what is there, as Dash has it.
    fit(outputs, isRedraw) {
      for (const [id, props] of Object.entries(outputs)) {
        if (!isRedraw && !panelsIn(props.children).size) continue;
        const live = dash_component_api.getLayout(id.startsWith("{") ? JSON.parse(id) : id).props;
        if ("children" in props) props.children = merged(isRedraw && live.children, props.children, panelsIn(live.children));
        for (const name of Object.keys(props)) if (props[name] === (live[name] ?? null)) delete props[name];
        if (!Object.keys(props).length) delete outputs[id];
      }
    },
    marks() {
      const holds = (panel, control) => panel.contains(control) || (control.closest(".modal") && panel.matches("#dialog > *"));
      const sound = [...document.querySelectorAll("[data-panel]")].filter((panel) => ![...answered.values()].some((control) => holds(panel, control)));
      return Object.fromEntries(sound.map(({ dataset }) => [dataset.panel, JSON.parse(dataset.mark)]));
    },
    waiting: () => document.querySelector('[data-mark="[]"]'),
    answered,
  };
})();
