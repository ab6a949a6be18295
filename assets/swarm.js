// Draws a crowd of points as a few SVG paths. Plotly still scales, hovers and selects them, but an element
// for each point is slow, and WebGL is slow to start, slow without a GPU, and scarce.
fittingroom.swarm = (() => {
  const LAYERS = 5; // Points in different layers darken where they overlap, which shows density.
  // For each symbol: its outline after a move to the point, and how a path of them is painted.
  const SYMBOLS = {
    // A stroke of no length with round caps is a dot, and quicker than an arc.
    circle: (size, stroke) => ["h0", { stroke, "stroke-width": size, "stroke-linecap": "round" }],
    "circle-open": (size, stroke, r = size / 2) => [
      `m${-r} 0a${r} ${r} 0 0 0 ${size} 0a${r} ${r} 0 0 0 ${-size} 0`,
      { stroke, fill: "none" },
    ],
    diamond: (size, fill, r = 0.65 * size) => [`m0 ${-r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`, { fill, stroke: "#fff" }],
  };

  // The trace's places on the screen, gathered by how they look, with the selected ones last.
  function gathered(trace, layout) {
    const [x, y] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
    const chosen = new Set(trace.selectedpoints ?? []);
    const groups = new Map();
    for (let index = 0; index < trace.x.length; index++) {
      const [left, top] = [x.c2p(trace.x[index]), y.c2p(trace.y[index])];
      if (!Number.isFinite(left + top)) continue;
      const size = Math.round(2 * (trace.marker.size[index] ?? trace.marker.size)) / 2;
      const selected = chosen.has(index);
      const key = (2 * size * LAYERS + (index % LAYERS)) * 2 + selected;
      if (!groups.has(key)) groups.set(key, { size, selected, moves: [] });
      groups.get(key).moves.push(`M${left} ${top}`);
    }
    return [...groups.values()].sort((one, other) => one.selected - other.selected);
  }

  function paint(element) {
    for (const path of element.querySelectorAll(".swarm")) path.remove();
    for (const trace of element._fullData) {
      const group = trace.marker?.maxdisplayed && element.querySelector(`.trace${trace.uid}`);
      if (!group) continue;
      const { symbol, color, opacity } = trace.marker;
      const faded = trace.selectedpoints ? Math.min(opacity, trace.unselected.marker.opacity) : opacity;
      for (const { size, selected, moves } of gathered(trace, element._fullLayout)) {
        const [outline, look] = SYMBOLS[symbol](size + 2 * selected, selected ? trace.selected.marker.color : color);
        const seen = selected ? 1 : faded;
        const attributes = { class: "swarm", d: moves.join(outline) + outline, "stroke-opacity": seen, "fill-opacity": seen, ...look };
        const path = group.appendChild(document.createElementNS(group.namespaceURI, "path"));
        for (const [name, value] of Object.entries(attributes)) path.setAttribute(name, value);
      }
    }
  }

  return {
    // Has Plotly leave the trace's points to us, if they are of one colour and one of our symbols.
    claim(trace) {
      const { symbol = "circle", color } = trace.marker;
      if (SYMBOLS[symbol] && typeof color === "string") trace.marker = { ...trace.marker, maxdisplayed: 1 };
    },
    released: (trace) => (trace.marker ? { ...trace, marker: { ...trace.marker, maxdisplayed: 0 } } : trace),
    attach(element) {
      paint(element);
      element.on("plotly_afterplot", () => paint(element));
    },
  };
})();
