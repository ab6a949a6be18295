// Shows an element's data-tip on hover or focus, or else the whole of any text that is cut off.
(() => {
  const tip = Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", popover: "manual" });
  const TIPPED = "[data-tip], td.words, .name:not(td *, [data-tip] *), .typed :is(input, textarea), .selection .chosen, .change, .history-folded .go";
  let owner;

  const isCut = (element) => element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 4;

  function tipOf(element) {
    if (element.matches(".go")) return innerWidth < 1120 ? "" : [...element.children].slice(1).filter((part) => !part.matches(".share")).map((part) => part.textContent).join("\n");
    const name = element.matches(".name") ? element : element.querySelector(".name");
    const shortened = name && name.firstChild.offsetWidth <= 1;
    const whole = shortened ? name.textContent : !element.dataset.tip && isCut(element) && (element.value ?? element.textContent);
    return [whole, element.dataset.tip].filter(Boolean).join(": ");
  }

  function show({ target }) {
    const element = target.closest?.(TIPPED);
    if (element === owner) return;
    owner?.removeAttribute("aria-describedby");
    owner = element;
    if (!tip.isConnected) document.body.append(tip);
    tip.togglePopover(false);
    tip.textContent = element ? tipOf(element) : "";
    if (!tip.textContent) return;
    element.setAttribute("aria-describedby", tip.id);
    tip.classList.toggle("long", tip.textContent.length > 200);
    tip.showPopover();
    const { left, width, top, bottom } = element.getBoundingClientRect();
    const fits = bottom + tip.offsetHeight + 8 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${fits ? bottom + 6 : top - tip.offsetHeight - 6}px`;
    // Beside the history's rail, so that it hides no step.
    if (element.matches(".go")) Object.assign(tip.style, { left: `${left - tip.offsetWidth - 6}px`, top: `${Math.min(top, innerHeight - tip.offsetHeight - 8)}px` });
  }

  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("keydown", () => show({ target: document }));
})();
