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

  const everyNth = (list, step) => list.filter((_, index) => index % step === 0);

  // The names of levels: level, slanted or upright as their room allows, and only then fewer.
  function levelTicks({ levels }, letter, length, height, family) {
    const room = length / levels.length;
    const widest = Math.max(...levels.map((name) => widthOf(name, 11.5, family)));
    const level = letter === "y" || widest * 0.82 + 5 <= room;
    if (!level && widest * 0.87 > 0.3 * height) return { automargin: true };
    const step = Math.ceil(11 / room);
    const size = letter === "x" && level ? Math.min(11.5, (11.5 * (room - 5)) / widest) : room < 30 ? 10 : 11.5;
    const marks = { tickvals: everyNth([...levels.keys()], step), ticktext: everyNth(levels, step) };
    return { ...marks, tickangle: level ? 0 : room >= 16 ? -45 : -90, tickfont: { size }, automargin: true };
  }

  // Marks along the bottom that the figure chose, less those that would touch.
  function spacedTicks({ tickvals, ticktext, range }, length, size, family) {
    const room = (length * Math.abs(tickvals[1] - tickvals[0])) / Math.abs(range[1] - range[0]);
    const widths = ticktext.map((text) => widthOf(text, size, family));
    const step = Math.ceil((Math.max(...widths.slice(1).map((own, index) => (own + widths[index]) / 2)) + 4) / room);
    return { tickvals: everyNth(tickvals, step), ticktext: everyNth(ticktext, step) };
  }

  // Large numbers read best as 2M and small ones as 2e−6. The margins grow to hold them, and a long title shrinks.
  function fitAxes(layout, data, width, height, family) {
    const several = "xaxis2" in layout;
    const small = !several && (height < 200 || width < 300);
    const type = small ? 10.5 : 11.5;
    if (small) layout.margin = { l: 30, r: 8, t: 6, b: 32, ...layout.margin };
    for (const name of new Set(["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis\d+$/.test(key))])) {
      const [given, letter] = [layout[name] ?? {}, name[0]];
      const size = largest(data, letter, name.slice(5));
      const [from, to] = given.domain ?? [0, 1];
      const length = (to - from) * (letter === "x" ? width - 60 : height - 44);
      const numeric = size > 0 && !given.ticktext && !given.type;
      // Plotly measures every label to choose an angle, which numbers never need.
      const fitted = numeric && { tickangle: 0, ...(several && size >= 20_000 && { minexponent: 3 }) };
      const axis = { exponentformat: size < 1 ? "e" : "B", tickfont: { size: type }, ...fitted, ...given };
      layout[name] = axis;
      // Given a standoff, Plotly measures every label, even on an axis with no title.
      if (axis.title?.text) axis.title = { standoff: small ? 3 : 6, font: { size: small ? 11 : 12 }, ...axis.title };
      if (axis.visible === false || axis.showticklabels === false) continue;
      if (axis.levels) Object.assign(axis, levelTicks(axis, letter, length, several ? 0 : height, family));
      else if (axis.thinned && axis.tickvals.length > 1) Object.assign(axis, spacedTicks(axis, length, type, family));
      if (!numeric) continue;
      const brief = size >= 10 ** ((axis.minexponent ?? 5) + 1);
      const longest = brief ? "−500k" : size < 0.05 ? "−0.0005" : size < 4 ? "−0.5" : `−${Math.round(size).toLocaleString("en")}`;
      const label = widthOf(longest, axis.tickfont.size, family);
      if (letter === "x" && length < 5 * label) axis.nticks = Math.min(axis.nticks ?? 9, Math.max(Math.floor(length / label), 4));
      if (name.length > 5) continue;
      const [side, usual, needed] = letter === "y" ? ["l", 50, label + (!axis.title?.text ? 4 : small ? 20 : 26)] : ["r", 12, label / 2 - 4];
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

  function mark(tag, look) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries({ class: "name-mark", ...look })) made.setAttribute(name, value);
    return made;
  }

  // A guide that a name cannot avoid is broken behind it, and a ring shows which case is meant.
  const gapFor = ([left, top, right, bottom], fill) => mark("rect", { x: left, y: top - 1, width: right - left, height: bottom - top + 2, fill });
  const ringFor = (cx, cy, stroke) => mark("circle", { cx, cy, r: 4, fill: "none", stroke, "stroke-width": 0.8 });

  // Each name in turn goes where it covers least. One with no room is left to hover, and so is any but the first that would hide cases.
  function placeNames(element) {
    const layout = element._fullLayout;
    for (const old of element.querySelectorAll(".name-mark")) old.remove();
    for (const trace of element._fullData.filter(({ meta, x }) => meta === "names" && x?.length)) {
      const [x, y] = [trace.xaxis, trace.yaxis].map((id) => layout[`${id[0]}axis${id.slice(1)}`]);
      const [{ strokes, dots, bars }, taken] = [obstacles(element, x, y), []];
      const crowded = dots.length > 150 && element._fullData.every(({ marker }) => !marker?.size?.length);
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
          if (cost < best.cost) best = { cost, box, covered, breaks: crossed && !covered };
        }
        if (taken.length && best.covered > 2) best = {};
        text.style.visibility = best.box ? "" : "hidden";
        if (!best.box) continue;
        taken.push(best.box);
        text.parentNode.removeAttribute("transform");
        const place = { x: (best.box[0] + best.box[2]) / 2, y: best.box[3] - 1.5, "text-anchor": "middle" };
        for (const [name, value] of Object.entries(place)) text.setAttribute(name, value);
        if (best.breaks) text.before(gapFor(best.box, layout.plot_bgcolor));
        if (crowded && dots.some(([dx, dy]) => Math.hypot(dx - left, dy - top) < 0.5)) text.before(ringFor(left, top, layout.font.color));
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
