// A short tour beside the first example that someone opens. It blocks nothing, and is shown once.
(() => {
  const STOPS = [
    [".variables", "Tick a predictor", "There is no Run button: the table and every plot change at once."],
    [".sheet", "Look at the cases", "Hover to name a point. Click one, or drag a box, to select it in every plot."],
    [".selection", "Flag or omit", "A flagged case stays in the fit with an indicator of its own; an omitted one leaves it."],
    [".history", "Go back", "Every edit is a step. Click one to return; editing from there starts a branch."],
    [".tabs", "Go deeper", "The tabs hold tests, diagnostics, prediction, comparison and search."],
  ];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function show(index) {
    const focused = document.activeElement.closest(".tour");
    document.querySelector(".tour")?.remove();
    document.querySelector("[data-toured]")?.removeAttribute("data-toured");
    if (index >= STOPS.length) return;
    const [selector, title, text] = STOPS[index];
    const last = index === STOPS.length - 1;
    const button = (label, look, next) => make("button", { className: `btn btn-${look}`, onclick: () => show(next) }, label);
    const next = button(last ? "Done" : "Next", "primary", index + 1);
    const footer = make("footer", {}, make("span", {}, `${index + 1} of ${STOPS.length}`), last ? "" : button("Skip the tour", "plain", Infinity), next);
    document.querySelector(selector)?.setAttribute("data-toured", "");
    document.body.append(make("section", { className: "card tour", ariaLabel: "Tour", ariaLive: "polite" }, make("h2", {}, title), make("p", {}, text), footer));
    if (focused) next.focus();
  }

  document.addEventListener("click", ({ target }) => target.closest(".example") && sessionStorage.setItem("tour", "due"));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show(Infinity));
  addEventListener("pagedrawn", () => {
    if (!sessionStorage.getItem("tour") || localStorage.getItem("toured") || !document.querySelector(".workbench")) return;
    localStorage.setItem("toured", "yes");
    show(0);
  });
})();
