// The sidebars fold and resize, and stay as they were left. The server is told only what room is left.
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
    resized();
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

  // Rounded, so that not every pixel of a drag draws the Overview again. The widths are those of sidebars.css.
  function size() {
    const taken = Object.entries({ variables: 40, history: 60 }).map(([name, rail]) => (stateOf(name).folded ? rail : stateOf(name).width));
    const main = innerWidth < 1120 ? innerWidth - (fittingroom.link.options.sidebar && innerWidth >= 620 ? 228 : 0) : innerWidth - taken[0] - taken[1];
    const rounded = (pixels) => Math.round(pixels / 20) * 20;
    return { "window.width": rounded(innerWidth), "window.height": rounded(innerHeight), "main.width": rounded(main) };
  }

  let timer;
  function resized() {
    show();
    clearTimeout(timer);
    timer = setTimeout(report, 120);
  }

  function report() {
    const changed = Object.entries(size()).some(([name, value]) => fittingroom.link.options[name] !== value);
    if (changed && document.getElementById("workbench")) fittingroom.link.setOptions(size());
  }

  addEventListener("resize", resized);
  Object.assign(fittingroom.link.options, size());
  addEventListener("pagedrawn", describe);
  document.addEventListener("click", ({ target }) => target.closest(".navbar .folded") && report());
  show();
})();
