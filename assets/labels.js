// Fits a plot's words to the room that it has, which only the browser knows.
fittingroom.labels = (() => {
  const HEIGHT = 13;
  // Where a name may stand from its point, by Plotly's words for it.
  const SIDES = ["right", "left", "center"];
  const LIFTS = { middle: 0, top: -0.75 * HEIGHT, bottom: 0.75 * HEIGHT };
  const pen = document.createElement("canvas").getContext("2d");

  function widthOf(text, size, family) {
    pen.font = `${size}px ${family}`;
    return pen.measureText(text).width;
  }

  function largest(data, letter, axis) {
    let size = 0;
    const own = data.filter((trace) => (trace[`${letter}axis`] ?? letter) === letter + axis).map((trace) => trace[letter] ?? []);
    for (const values of own) for (const value of values) if (Math.abs(value) > size) size = Math.abs(value);
    return size;
  }

  // Large numbers read best as 2M and small ones as 2e−6. The margins grow to hold them, and a long title shrinks.
  function fitAxes(layout, data, height, family) {
    const several = "xaxis2" in layout;
    for (const name of new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis\d+$/.test(key))])) {
      const [given, letter] = [layout[name] ?? {}, name[0]];
      const size = largest(data, letter, name.slice(5));
      const numeric = size > 0 && !given.ticktext && !given.type;
      // Plotly measures every label to choose an angle, which numbers never need.
      const fitted = numeric && { tickangle: 0, ...(several && size >= 20_000 && { minexponent: 3 }) };
      layout[name] = { exponentformat: size < 1 ? "e" : "B", ...fitted, ...given };
      if (!numeric || name.length > 5 || given.visible === false || given.showticklabels === false) continue;
      const longest = size >= 1e6 || size < 0.05 ? "−0.0005" : `−${Math.round(size).toLocaleString("en")}`;
      const width = widthOf(fitted.minexponent ? "−500k" : longest, 11.5, family);
      const [side, usual, needed] = letter === "y" ? ["l", 50, width + 26] : ["r", 12, width / 2 - 6];
      layout.margin = { ...layout.margin, [side]: Math.max(layout.margin?.[side] ?? usual, Math.ceil(needed)) };
    }
    const { title } = layout.yaxis;
    const share = title?.text && !several ? (height - 34) / widthOf(title.text, 12, family) : 1;
    if (share < 1) title.font = { size: Math.max(12 * share, 8.5) };
    return layout;
  }

  // The strokes, points and bars that a name had better not cover, in pixels from the corner of the axes.
  function obstacles(element, x, y) {
    const [strokes, dots, bars] = [[], [], []];
    for (const shape of element._fullLayout.shapes.filter(({ type }) => type === "line")) {
      if (shape.yref === y._id) strokes.push([0, y.c2p(shape.y0), x._length, y.c2p(shape.y1)]);
      else if (shape.xref === x._id) strokes.push([x.c2p(shape.x0), 0, x.c2p(shape.x1), y._length]);
    }
    for (const trace of element._fullData.filter((one) => one.xaxis === x._id && one.yaxis === y._id && one.mode !== "text" && one.meta !== "bins")) {
      const places = Array.from(trace.x ?? [], (value, index) => [x.c2p(value ?? NaN), y.c2p(trace.y[index] ?? NaN)]);
      if (trace.mode === "markers") dots.push(...places);
      else if (trace.type === "bar") bars.push(...places.map(([left, top]) => [left, top, left, y.c2p(0)]));
      else strokes.push(...places.slice(1).map((place, index) => [...places[index], ...place]));
    }
    return { strokes, dots, bars };
  }

  function crosses([left, top, right, bottom], [x0, y0, x1, y1]) {
    if (!(Math.min(x0, x1) < right && Math.max(x0, x1) > left && Math.min(y0, y1) < bottom && Math.max(y0, y1) > top)) return false;
    const sides = [left, right].flatMap((x) => [top, bottom].map((y) => (x - x0) * (y1 - y0) > (y - y0) * (x1 - x0)));
    return sides.includes(true) && sides.includes(false);
  }

  const overlap = (one, other) => one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];

  // A guide that a name cannot avoid is broken behind it.
  function gapFor([left, top, right, bottom], fill) {
    const gap = document.createElementNS("http://www.w3.org/2000/svg", "rect");
    const look = { class: "name-gap", x: left, y: top - 1, width: right - left, height: bottom - top + 2, fill };
    for (const [name, value] of Object.entries(look)) gap.setAttribute(name, value);
    return gap;
  }

  // Each name in turn goes where it covers least. One with no room inside the plot is left to hover.
  function placeNames(element) {
    const layout = element._fullLayout;
    for (const gap of element.querySelectorAll(".name-gap")) gap.remove();
    for (const trace of element._fullData.filter(({ meta, x }) => meta === "names" && x?.length)) {
      const [x, y] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
      const [{ strokes, dots, bars }, taken] = [obstacles(element, x, y), []];
      for (const text of element.querySelectorAll(`.trace${trace.uid} .textpoint text`)) {
        const { x: across, y: up, tp: wanted } = text.__data__;
        const [left, top, width] = [x.c2p(across), y.c2p(up), widthOf(text.textContent.trim(), trace.textfont.size, layout.font.family)];
        let best = { cost: Infinity };
        for (const [side, lift] of SIDES.flatMap((one) => Object.keys(LIFTS).map((other) => [one, other]))) {
          const start = { right: left + 7, left: left - 7 - width, center: left - width / 2 }[side];
          const middle = top + LIFTS[lift] * (side === "center" ? 1.25 : 1);
          const box = [start - 1, middle - HEIGHT / 2 + 1, start + width + 1, middle + HEIGHT / 2 - 1];
          const inside = box[0] > -2 && box[2] < x._length + Math.min(layout._size.r, 12) && box[1] > -8 && box[3] < y._length + 2;
          if (!inside || (side === "center" && lift === "middle") || taken.some((other) => overlap(box, other))) continue;
          const covered = 50 * bars.filter((bar) => crosses(box, bar)).length + dots.filter(([dx, dy]) => overlap(box, [dx - 3, dy - 3, dx + 3, dy + 3])).length;
          const crossed = strokes.filter((stroke) => crosses(box, stroke)).length;
          const cost = 3 * Math.min(crossed, 2) + Math.sqrt(covered) + 0.2 * (lift !== "middle") + 0.1 * (wanted !== `${lift} ${side}`);
          if (cost < best.cost) best = { cost, box, breaks: crossed && !covered };
        }
        text.style.visibility = best.box ? "" : "hidden";
        if (!best.box) continue;
        taken.push(best.box);
        text.parentNode.removeAttribute("transform");
        const place = { x: (best.box[0] + best.box[2]) / 2, y: best.box[3] - 1.5, "text-anchor": "middle" };
        for (const [name, value] of Object.entries(place)) text.setAttribute(name, value);
        if (best.breaks) text.before(gapFor(best.box, layout.plot_bgcolor));
      }
    }
  }

  return {
    fitAxes,
    attach(element) {
      placeNames(element);
      element.on("plotly_afterplot", () => placeNames(element));
    },
  };
})();
