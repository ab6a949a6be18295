// Draws the server's panels with React. One Dash component holds them all: a wrapper for each cell is slow.
(() => {
  const { createElement: h, Fragment, memo, useEffect, useLayoutEffect, useRef, useSyncExternalStore } = React;
  const panels = new Map();
  const listeners = new Set();
  const subscribe = (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const notify = () => {
    for (const listener of listeners) listener();
  };
  let status = {};
  let root = null;
  let busy = true;

  const FIELDS = new Set(["input", "select", "textarea"]);

  function build(node) {
    if (!Array.isArray(node)) return node;
    let [tag, properties, ...children] = node;
    if (FIELDS.has(tag)) {
      // Fields are uncontrolled, so a click shows at once; controls.js settles them on the server's values.
      const { value, checked, ...rest } = properties;
      if (checked !== undefined) properties = { ...rest, ...(value !== undefined && { value }), defaultChecked: checked, "data-checked": checked };
      else if (rest.type !== "hidden" && value !== undefined) properties = { ...rest, "data-value": value };
    }
    if (properties?.autoFocus) properties = { ...properties, "data-autofocus": "" };
    const kind = { "": Fragment, Panel, Dialog, Plot: fittingroom.Plot }[tag] ?? tag;
    return h(kind, properties, ...children.map(build));
  }

  const Panel = memo(({ path }) => {
    const panel = useSyncExternalStore(subscribe, () => panels.get(path));
    return h("div", { className: panel?.stale ? "panel stale" : "panel" }, panel?.content);
  });

  function Notice({ notice, className, dismiss }) {
    const close = dismiss && h("button", { className: "btn-close", "aria-label": "Dismiss", onClick: dismiss });
    const progress = "fraction" in notice && h("progress", { value: notice.fraction, "aria-label": notice.problem });
    const words = h("div", null, h("b", null, notice.problem), " ", notice.hint, progress);
    return h("div", { className: `notice ${className}`, role: className === "problem" ? "alert" : "status" }, words, close);
  }

  function Notices() {
    const { problem, offline, progress, done } = useSyncExternalStore(subscribe, () => status);
    return h(
      "div",
      { className: "notices" },
      offline && h(Notice, { notice: offline, className: "offline" }),
      progress && h(Notice, { notice: progress, className: "working" }),
      done && h(Notice, { notice: done, className: "working", dismiss: done.hint && (() => setStatus({ done: null })) }),
      problem && h(Notice, { notice: problem, className: "problem", dismiss: () => setStatus({ problem: null }) }),
    );
  }

  function Dialog({ title, wide, children }) {
    const element = useRef();
    useLayoutEffect(() => {
      const [dialog, opener] = [element.current, document.activeElement];
      dialog.showModal();
      document.body.classList.add("in-dialog");
      dialog.querySelector("[data-autofocus]")?.focus();
      return () => {
        dialog.close();
        document.body.classList.remove("in-dialog");
        opener?.focus();
      };
    }, []);
    const close = (event) => {
      event.preventDefault();
      setStatus({ problem: null });
      fittingroom.link.setOptions({ dialog: null });
    };
    const closer = h("button", { type: "button", className: "btn-close", "aria-label": "Close", onClick: close });
    return h(
      "dialog",
      { ref: element, className: wide ? "wide" : "", "aria-label": title, onCancel: close, onMouseDown: (event) => event.target === element.current && close(event) },
      h("div", null, h("header", null, h("h2", null, title), closer), h(Notices), children),
    );
  }

  fittingroom.Screen = ({ setProps }) => {
    useEffect(() => void setTimeout(() => fittingroom.link.start(setProps)), []);
    const path = useSyncExternalStore(subscribe, () => root);
    return h(Fragment, null, path && h(Panel, { path }), h(Notices));
  };

  function setStatus(values) {
    if (Object.entries(values).every(([name, value]) => (status[name] ?? null) === value)) return;
    status = { ...status, ...values };
    notify();
  }

  function setBusy(value) {
    busy = value;
    document.querySelector("main")?.setAttribute("aria-busy", busy);
  }

  // Resolves once every plot of the answer has drawn. `settled` is false while newer commands wait.
  async function show(answer, settled) {
    for (const [path, { fingerprint, stale, tree }] of Object.entries(answer.panels)) {
      panels.set(path, { fingerprint, stale, content: stale ? panels.get(path)?.content : build(tree) });
    }
    if (answer.present) {
      root = answer.present[0];
      const present = new Set(answer.present);
      for (const path of panels.keys()) if (!present.has(path)) panels.delete(path);
    }
    if (answer.title) document.title = `${answer.title} · Fitting Room`;
    ReactDOM.flushSync(notify);
    setBusy(busy);
    fittingroom.controls.settle(settled);
    if (settled) await fittingroom.plots.draw(answer.selected);
  }

  fittingroom.screen = {
    show,
    setBusy,
    setStatus,
    fingerprints: () => Object.fromEntries([...panels].map(([path, panel]) => [path, panel.fingerprint])),
    refuse(problem) {
      setStatus({ problem, offline: null });
      setBusy(false);
    },
    // A short word that something worked, such as a copy to the clipboard. With a hint, it stays until dismissed.
    confirm(problem, hint) {
      const done = { problem, hint };
      setStatus({ done });
      if (!hint) setTimeout(() => status.done === done && setStatus({ done: null }), 2000);
    },
  };
})();
