// Clicks and drags in a plot become selections.
fittingroom.brush = (plot) => {
  const { element } = plot;
  const SHOW_SELECTED = { "cases.only": true, "cases.page": null, "cases.search": null };
  let adding = false;
  element.addEventListener("pointerdown", (event) => (adding = event.shiftKey || event.ctrlKey || event.metaKey), true);

  function selectCases(cases, mode) {
    const now = new Set(mode === "replace" ? [] : fittingroom.plots.selected());
    const removing = mode === "toggle" && cases.every((number) => now.has(number));
    for (const number of cases) now[removing ? "delete" : "add"](number);
    fittingroom.link.send("SelectCases", { cases, mode }, SHOW_SELECTED);
    redraw([...now]);
  }

  // The server knows the cases that a sample leaves undrawn, and those in a bar.
  function selectRegion(region, mode) {
    const { panel } = element.closest("[data-panel]").dataset;
    fittingroom.link.send("SelectRegion", { panel, figure: plot.properties.name, mode, ...region }, SHOW_SELECTED);
    redraw();
  }

  function redraw(cases) {
    plot.look = null;
    setTimeout(() => fittingroom.plots.draw(cases));
  }

  fittingroom.overview.followDrags(plot, () => adding);
  element.on("plotly_click", ({ points: [point] }) => {
    if (!adding && fittingroom.overview.opensCell(plot, point)) return;
    const mode = adding ? "toggle" : "replace";
    if (point.data.meta === "cases") selectCases([point.data.customdata[point.pointNumber]], mode);
    const axes = point.xaxis?._id.slice(1);
    if (point.data.meta === "bins") selectRegion({ axes, between: point.customdata }, mode);
    if (point.data.meta === "cells") selectRegion({ axes, corners: [point.customdata.slice(0, 2), point.customdata.slice(2)] }, mode);
    // Any other point may carry a command of its own.
    if (point.data.meta === "commands") {
      const command = JSON.parse(point.customdata);
      fittingroom.link.send(command.name, command.arguments, command.then);
    }
  });

  element.on("plotly_selected", (event) => {
    const outline = event?.range ?? event?.lassoPoints;
    if (!outline) return;
    const mode = adding ? "add" : "replace";
    const [across, up] = ["x", "y"].map((letter) => Object.keys(outline).find((name) => name[0] === letter));
    const xs = outline[across];
    if (plot.data.some((trace) => trace.meta === "bins")) {
      selectRegion({ axes: across.slice(1), between: [Math.min(...xs), Math.max(...xs)] }, mode);
    } else if (plot.properties.regions) {
      selectRegion({ axes: across.slice(1), corners: xs.map((x, index) => [x, outline[up][index]]) }, mode);
    } else {
      const points = event.points.filter((point) => point.data.meta === "cases");
      selectCases([...new Set(points.map((point) => point.data.customdata[point.pointNumber]))], mode);
    }
  });
};
