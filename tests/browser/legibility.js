// Lists the page's text that is cut off, or that lies over other text. Text that can be scrolled to is no fault.
() => {
  const SLACK = 1.5;
  const faults = [];
  const pieces = [];
  const walker = document.createTreeWalker(document.querySelector(".workbench"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [node, text] = [walker.currentNode, walker.currentNode.data.trim()];
    const element = node.parentElement;
    if (!text.replace("\u200b", "") || element.closest("textarea, select, .hoverlayer")) continue;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && getComputedStyle(element).display !== "contents") continue;
    const range = document.createRange();
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    // A shortened name is drawn by the style sheet.
    const shortened = element.matches(".name > span") && element.offsetWidth <= 1;
    const holder = shortened ? element.parentElement : element;
    const turn = element.getScreenCTM?.();
    const slanted = turn && Math.abs(turn.a * turn.b) > 0.01;
    for (const { left, top, right, bottom, width, height } of (shortened ? holder : range).getClientRects()) {
      // The letters fill about two thirds of a line.
      const [across, down] = turn && Math.abs(turn.b) > 0.99 ? [width / 6, 0] : [0, height / 6];
      const box = { left: left + across, right: right - across, top: top + down, bottom: bottom - down };
      if (width && shown(holder, box, text) && !slanted) pieces.push({ box, text, element: holder.closest("text") ?? node });
    }
  }

  function shown(element, box, text) {
    for (let outer = element; outer; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.clipPath.startsWith("inset") || style.clip !== "auto") return false;
      if (style.overflowX !== "visible" && style.display !== "inline") {
        const edges = outer.getBoundingClientRect();
        const sideways = box.left < edges.left - SLACK || box.right > edges.right + SLACK;
        const below = box.top < edges.top - SLACK || box.bottom > edges.bottom + SLACK;
        if ((sideways || below) && style.overflow !== "auto" && !(below && style.overflowY === "auto")) faults.push(`Cut off: ${text}`);
        if (sideways || below) return false;
      }
      if (style.position === "fixed") break;
    }
    return true;
  }

  const shared = (one, other, low, high) => Math.min(one.box[high], other.box[high]) - Math.max(one.box[low], other.box[low]);
  pieces.forEach((one, index) => {
    for (const other of pieces.slice(index + 1)) {
      const over = shared(one, other, "left", "right") > SLACK && shared(one, other, "top", "bottom") > SLACK;
      if (over && one.element !== other.element) faults.push(`Overlapping: ${one.text} and ${other.text}`);
    }
  });
  return [...new Set(faults)];
};
