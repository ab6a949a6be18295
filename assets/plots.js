// Draws figures with Plotly, and marks the selected cases in all of them without asking the server.
fittingroom.plots = (() => {
  const { createElement: h, useLayoutEffect, useRef } = React;
  const ARRAYS = { f4: Float32Array, f8: Float64Array, i4: Int32Array, u2: Uint16Array };
  const MAX_SINGLE_POINTS = 60; // Beyond this, swarm.js draws them.
  const SELECTED = "#f28500";
  // No mode bar: one of its buttons uploads the plot to another host.
  const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset", doubleClickDelay: 300, scrollZoom: false, showAxisDragHandles: false, typesetMath: false };
  const ON_WHITE = ["#3c4854", "#e6e9ed", "#ffffff"]; // The ink, grid and paper of a saved picture.
  const plots = new Set();
  let selected = new Set();
  // On a phone a plot fills the screen, so a drag must scroll the page until a tool is chosen.
  const PHONE = matchMedia("(pointer: coarse) and (width < 620px)").matches;
  let tool = !PHONE && "select";
  let template;

  function decoded(value) {
    if (!value?.bdata && value?.bdata !== "") return value;
    const bytes = Uint8Array.fromBase64?.(value.bdata) ?? Uint8Array.from(atob(value.bdata), (c) => c.charCodeAt(0));
    const numbers = new ARRAYS[value.dtype](bytes.buffer);
    return value.step ? new Float64Array(numbers).map((steps) => value.low + steps * value.step) : numbers;
  }

  function themed(colours) {
    const style = getComputedStyle(document.body);
    const [color, gridcolor, paper] = colours ?? ["--ink-soft", "--grid", "--paper"].map((name) => style.getPropertyValue(name));
    const axis = { gridcolor, linecolor: gridcolor, zeroline: false, title: { font: { size: 12 } }, minexponent: 5, ticklabeloverflow: "allow" };
    const wall = { gridcolor, zeroline: false };
    return {
      layout: {
        font: { family: style.fontFamily, size: 11.5, color },
        paper_bgcolor: paper,
        plot_bgcolor: paper,
        margin: { l: 50, r: 12, t: 8, b: 40 },
        xaxis: axis,
        yaxis: { ...axis, ticklabelstandoff: 3 },
        scene: { xaxis: wall, yaxis: wall, zaxis: wall },
        hovermode: "closest",
        hoverlabel: { bgcolor: "#22303c", bordercolor: "#22303c", font: { color: "#fff", size: 12 } },
        legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 }, itemsizing: "constant", itemclick: false, itemdoubleclick: false },
      },
    };
  }

  function traces(figure) {
    const data = figure.data.map((trace) => Object.fromEntries(Object.entries(trace).map(([k, v]) => [k, decoded(v)])));
    const ofCases = data.filter((trace) => trace.meta === "cases" && trace.type === "scatter");
    const crowded = ofCases.reduce((count, trace) => count + trace.x.length, 0) > MAX_SINGLE_POINTS;
    for (const trace of ofCases) {
      if (crowded) fittingroom.swarm.claim(trace);
      // A matrix gives its cases once, and their positions in each cell.
      for (const key of trace.customdata.length < trace.x.length ? ["customdata", "text"] : []) {
        const once = trace[key];
        trace[key] = Array.from(trace.x, (_, index) => once[index % once.length]);
      }
      const size = typeof trace.marker.size === "number" && { size: trace.marker.size + 2.5 };
      trace.selected = { marker: { color: SELECTED, opacity: 1, ...size } };
      trace.unselected = { marker: { opacity: trace.marker.symbol ? 1 : 0.55 } };
    }
    return data;
  }

  function marked(trace) {
    if (trace.meta !== "cases" || !selected.size) return null;
    const places = [];
    trace.customdata.forEach((number, index) => {
      if (selected.has(number)) places.push(index);
    });
    return places;
  }

  async function drawOne(plot, width, height) {
    const { element, properties } = plot;
    const fresh = plot.stamp !== properties.stamp;
    const look = [width, height, tool].join();
    if (!width || (!fresh && plot.look === look && plot.selected === selected && plot.template === template)) return;
    const first = !plot.stamp;
    if (fresh) plot.data = traces(properties.figure);
    Object.assign(plot, { stamp: properties.stamp, look, selected, template });
    const linked = plot.data.some((trace) => ["cases", "bins", "cells"].includes(trace.meta));
    const data = plot.data.map((trace) => ({ ...trace, selectedpoints: marked(trace) }));
    const given = fittingroom.labels.fitAxes(structuredClone(properties.figure.layout), data, width, height, template.layout.font.family);
    // A zoom lasts until the figure changes; the outline of a drag goes at once.
    const lasting = { uirevision: properties.stamp, selectionrevision: Math.random(), selections: [] };
    const layout = { dragmode: linked ? tool : false, ...lasting, ...given, template, width, height };
    // Given a configuration, Plotly measures its element, which lays the page out once more.
    await Plotly.react(element, data, layout, first ? CONFIG : undefined);
    if (first) {
      fittingroom.brush(plot);
      fittingroom.swarm.attach(element);
      fittingroom.labels.attach(element);
    }
  }

  // `cases` replaces the selection. Resolves when every plot shows its figure.
  async function draw(cases) {
    if (cases && (cases.length !== selected.size || !cases.every((number) => selected.has(number)))) {
      selected = new Set(cases);
    }
    if (!plots.size) return;
    if (!window.Plotly) await fittingroom.loadPlotly();
    template ??= themed();
    // All are measured before any is drawn, so that the page is laid out once.
    const sized = [...plots].map((plot) => [plot, plot.element.clientWidth, plot.element.clientHeight]);
    const results = await Promise.allSettled(sized.map((one) => drawOne(...one)));
    for (const { reason } of results) if (reason) reportError(reason);
  }

  const resized = new ResizeObserver(() => requestAnimationFrame(() => draw()));
  addEventListener("themechange", () => {
    template = undefined;
    draw();
  });

  const PlotMenu = React.memo(({ plot, name }) => {
    const [, refresh] = React.useState();
    const choose = (chosen) => () => {
      tool = chosen;
      draw();
    };
    const save = (format) => () => {
      const { data, layout } = plot.current.element;
      const size = { width: layout.width, height: layout.height, scale: format === "png" ? 3 : 1 };
      // On the page one key serves every plot; a picture needs its own.
      const keyed = (trace) => ((trace.meta === "cases" || (trace.type === "bar" && !trace.meta)) && trace.name ? { ...trace, showlegend: true } : trace);
      Plotly.downloadImage({ data: data.map(fittingroom.swarm.released).map(keyed), layout: { ...layout, template: themed(ON_WHITE) } }, { format, filename: name, ...size });
    };
    const items = [
      ...(PHONE ? [["Scroll the page", choose(false), !tool]] : []),
      ["Select with a box", choose("select"), tool === "select"],
      ["Select with a lasso", choose("lasso"), tool === "lasso"],
      ["Zoom; double-click to go back", choose("zoom"), tool === "zoom"],
      ["Save as PNG", save("png")],
      ["Save as SVG", save("svg")],
    ];
    const menu = h(fittingroom.IconMenu, { icon: "three-dots", label: `Plot tools: ${name}`, items });
    return h("div", { className: "plot-tools", title: "Lasso, zoom, save", onClick: () => refresh(tool) }, menu);
  });

  fittingroom.Plot = (properties) => {
    const element = useRef();
    const plot = useRef({});
    plot.current.properties = properties;
    useLayoutEffect(() => {
      const own = Object.assign(plot.current, { element: element.current });
      plots.add(own);
      resized.observe(own.element);
      return () => {
        plots.delete(own);
        resized.unobserve(own.element);
        window.Plotly?.purge(own.element);
      };
    }, []);
    return h(
      "figure",
      { className: "plot" },
      h(PlotMenu, { plot, name: properties.name }),
      h("div", { className: "canvas", role: "img", "aria-label": `${properties.name}. ${properties.description}` },
        h("div", { ref: element })),
      properties.caption && h("figcaption", null, properties.caption),
    );
  };

  return { draw, selected: () => selected };
})();
