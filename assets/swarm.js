// Draws a crowd of round points as a few SVG paths. Plotly still scales, hovers and selects them, but an
// element for each point is slow, and WebGL is slow to start, slow without a GPU, and scarce.
fittingroom.swarm = (() => {
  const LAYERS = 5; // Points in different layers darken where they overlap, which shows density.

  function paint(element) {
    element.querySelectorAll(".swarm").forEach((path) => path.remove());
    for (const trace of element._fullData) {
      const group = trace.marker?.maxdisplayed && element.querySelector(`.trace${trace.uid} .points`);
      if (!group) continue;
      const [x, y] = [trace.xaxis, trace.yaxis].map((id) => element._fullLayout[`${id[0]}axis${id.slice(1)}`]);
      const chosen = new Set(trace.selectedpoints ?? []);
      const { size, color, opacity } = trace.marker;
      const strokes = [new Map(), new Map()]; // Ordinary, then selected; each by width and layer.
      for (let index = 0; index < trace.x.length; index++) {
        const width = Math.round(2 * (size[index] ?? size)) / 2;
        const paths = strokes[Number(chosen.has(index))];
        const key = width + (index % LAYERS) / 100;
        const [left, top] = [x.c2p(trace.x[index]), y.c2p(trace.y[index])];
        // A stroke of no length with round caps is a dot.
        if (left + top === left + top) paths.set(key, `${paths.get(key) ?? ""}M${left} ${top}h0`);
      }
      const faded = trace.selectedpoints ? Math.min(opacity, trace.unselected.marker.opacity) : opacity;
      strokes.forEach((paths, selected) => {
        for (const [width, d] of paths) {
          const path = document.createElementNS(group.namespaceURI, "path");
          const look = selected
            ? { stroke: trace.selected.marker.color, "stroke-width": width + 2 }
            : { stroke: color, "stroke-width": width, "stroke-opacity": faded };
          for (const [name, value] of Object.entries({ class: "swarm", "stroke-linecap": "round", d, ...look })) {
            path.setAttribute(name, value);
          }
          group.parentNode.append(path);
        }
      });
    }
  }

  return {
    // Has Plotly leave the trace's points to us, if they are plain dots of one colour.
    claim(trace) {
      const { symbol, color } = trace.marker;
      if (!symbol && typeof color === "string") trace.marker = { ...trace.marker, maxdisplayed: 1 };
    },
    released: (trace) => (trace.marker ? { ...trace, marker: { ...trace.marker, maxdisplayed: 0 } } : trace),
    attach(element) {
      paint(element);
      element.on("plotly_afterplot", () => paint(element));
    },
  };
})();
