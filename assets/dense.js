// The one custom Dash component: a whole tree of elements, from components/framework/dense.py.
(() => {
  function build(node) {
    if (!Array.isArray(node)) return node;
    const [tag, { checked, ...properties }, ...children] = node;
    // A checkbox shows its click at once, and takes the server's word when the page has caught up.
    if (checked !== undefined) Object.assign(properties, { defaultChecked: checked, "data-checked": checked });
    const [library, name] = tag.split(".");
    const kind = name ? window[library][name] : tag === "fragment" ? React.Fragment : tag;
    return React.createElement(kind, properties, ...children.map(build));
  }

  // panels.js hands a new tree over through `inlet`, which spares Dash drawing everything around this again.
  fittingroom.Dense = ({ tree, inlet }) => {
    const subscribe = React.useCallback((redraw) => {
      if (inlet) inlet.redraw = redraw;
    }, [inlet]);
    const shown = React.useSyncExternalStore(subscribe, () => inlet?.tree ?? tree);
    return React.useMemo(() => build(JSON.parse(shown)), [shown]);
  };

  addEventListener("pagedrawn", () => {
    for (const box of document.querySelectorAll("[data-checked]")) box.checked = box.dataset.checked === "true";
  });

  // A dbc menu behind an icon, for the plots and tables. Each item is [label, action, active].
  fittingroom.IconMenu = ({ icon, label, items }) => {
    const { DropdownMenu, DropdownMenuItem } = dash_bootstrap_components;
    const name = React.createElement("i", { className: `bi bi-${icon}`, role: "img", "aria-label": label });
    const looks = { label: name, color: "link", caret: false, align_end: true };
    const entries = items.map(([words, setProps, active]) => React.createElement(DropdownMenuItem, { setProps, active }, words));
    return React.createElement(DropdownMenu, looks, ...entries);
  };
})();
