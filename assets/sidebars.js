// The sidebars fold and resize, and stay as they were left. The server is told only the window's size.
(() => {
  const KEY = "sidebars";
  const [NARROWEST, WIDEST, STEP] = [180, 440, 20];
  const root = document.documentElement;
  const saved = JSON.parse(localStorage.getItem(KEY)) ?? {};
  // The history is a narrow rail unless the screen has room to spare.
  const usual = () => ({ variables: { folded: false, width: innerWidth < 1400 ? 224 : 240 }, history: { folded: innerWidth < 1700, width: 232 } });
  const stateOf = (name) => ({ ...usual()[name], ...saved[name] });

  function show() {
    for (const name of Object.keys(usual())) {
      const { folded, width } = stateOf(name);
      root.classList.toggle(`${name}-folded`, folded);
      root.style.setProperty(`--${name}-width`, `${width}px`);
    }
    describe();
  }

  function describe() {
    for (const button of document.querySelectorAll("[data-folds]")) button.ariaExpanded = !stateOf(button.dataset.folds).folded;
    for (const edge of document.querySelectorAll("[data-resizes]")) edge.ariaValueNow = stateOf(edge.dataset.resizes).width;
  }

  function change(name, state) {
    saved[name] = { ...saved[name], ...state };
    localStorage.setItem(KEY, JSON.stringify(saved));
    show();
  }

  // Dragged well past its narrowest, it folds.
  const resize = (name, width) => change(name, width < NARROWEST / 2 + 20 ? { folded: true } : { folded: false, width: Math.round(Math.min(Math.max(width, NARROWEST), WIDEST)) });

  document.addEventListener("click", ({ target }) => {
    const name = target.closest("[data-folds]")?.dataset.folds;
    if (name) change(name, { folded: !stateOf(name).folded });
  });
  document.addEventListener("pointerdown", (event) => {
    const edge = event.target;
    const name = edge.dataset?.resizes;
    if (!name) return;
    event.preventDefault();
    edge.setPointerCapture(event.pointerId);
    edge.onpointermove = ({ clientX }) => resize(name, name === "history" ? innerWidth - clientX : clientX);
    edge.onlostpointercapture = () => (edge.onpointermove = null);
  });
  document.addEventListener("keydown", ({ target, key }) => {
    const name = target.dataset?.resizes;
    const way = name && { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (way) resize(name, stateOf(name).width + STEP * (name === "history" ? -way : way));
  });

  const size = () => ({ "window.width": Math.round(innerWidth / 50) * 50, "window.height": Math.round(innerHeight / 20) * 20 });
  let timer;
  addEventListener("resize", () => {
    show();
    clearTimeout(timer);
    const changed = Object.entries(size()).some(([name, value]) => fittingroom.link.options[name] !== value);
    if (changed && document.getElementById("workbench")) timer = setTimeout(() => fittingroom.link.setOptions(size()), 150);
  });
  Object.assign(fittingroom.link.options, size());
  addEventListener("pagedrawn", describe);
  show();
})();
