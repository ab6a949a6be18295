// What the Overview's picture does besides selecting: a cell opens large, and a dashed line follows a drag.
fittingroom.overview = (() => {
  const CROWD = 3; // Cases under the pointer. Among so many, a click cannot be meant for one.
  const REACH = 4; // Pixels.
  let drawnOn; // The plot that has a line of ours.

  function inCrowd(plot, { x, y, xaxis, yaxis }) {
    const [across, up] = [REACH / Math.abs(xaxis._m), REACH / Math.abs(yaxis._m)];
    const near = (trace) => trace.x.filter((own, index) => Math.abs(own - x) < across && Math.abs(trace.y[index] - y) < up).length;
    return plot.data.filter((trace) => trace.meta === "cases").reduce((count, trace) => count + near(trace), 0) >= CROWD;
  }

  function opensCell(plot, point) {
    const cells = plot.data.find((trace) => trace.meta === "pairs");
    if (!cells || (point.data.meta === "cases" && !inCrowd(plot, point))) return false;
    const holds = (x, index) => Math.abs(x - point.x) <= cells.width / 2 && Math.abs(cells.base[index] + cells.y[index] / 2 - point.y) <= cells.y[index] / 2;
    const [up, across] = cells.customdata[point.data.meta === "pairs" ? point.pointNumber : cells.x.findIndex(holds)];
    fittingroom.link.setOptions({ "overview.opened": true, "overview.up": up, "overview.across": across });
    return true;
  }

  // Gives a function that solves L z = b, where L L' is the matrix.
  function choleskySolver(matrix) {
    const lower = [];
    const solve = (b) => lower.reduce((z, row, i) => z.concat((b[i] - dot(z, row)) / row[i]), []);
    for (const [i, row] of matrix.entries()) {
      const own = solve(row);
      lower.push([...own, Math.sqrt(Math.max(row[i] - dot(own, own), 1e-12))]);
    }
    return solve;
  }

  const dot = (one, other) => one.reduce((sum, value, index) => sum + value * other[index], 0);

  // The formula is that of `Deletion` in analysis/prediction/lines.py. NaN where no case is left to rest on.
  function heightsWithout({ x, y, cases, D, Q, e }, gone) {
    const rank = D.length / x.length;
    const pull = Array(rank).fill(0);
    const kept = pull.map((_, i) => pull.map((_, j) => (i === j ? 1 + 1e-6 : 0)));
    cases.forEach((number, index) => {
      if (!gone.has(number)) return;
      const q = Q.slice(index * rank, (index + 1) * rank);
      for (let i = 0; i < rank; i++) {
        pull[i] += q[i] * e[index];
        for (let j = 0; j < rank; j++) kept[i][j] -= q[i] * q[j];
      }
    });
    const solve = choleskySolver(kept);
    const shift = solve(pull);
    return Array.from(y, (height, index) => {
      const d = D.slice(index * rank, (index + 1) * rank);
      const z = solve(d);
      return dot(z, z) > 1e5 * dot(d, d) ? Number.NaN : height - dot(z, shift);
    });
  }

  function drawWithout(element, trace, heights) {
    const { xaxis, yaxis } = element._fullLayout;
    const paths = trace.colours.map(() => "");
    heights.forEach((height, index) => {
      const joined = trace.lines[index - 1] === trace.lines[index] && Number.isFinite(heights[index - 1]);
      if (Number.isFinite(height)) paths[trace.lines[index] % paths.length] += `${joined ? "L" : "M"}${xaxis.c2p(trace.x[index])} ${yaxis.c2p(height)}`;
    });
    const layer = element.querySelector(".scatterlayer");
    for (const [index, d] of paths.entries()) {
      const path = layer.appendChild(document.createElementNS(layer.namespaceURI, "path"));
      const look = { class: "refit", d, fill: "none", stroke: trace.colours[index], "stroke-width": 2.2, "stroke-dasharray": "9 9" };
      for (const [name, value] of Object.entries(look)) path.setAttribute(name, value);
    }
    for (const { uid } of element._fullData.filter(({ meta }) => meta === "without")) element.querySelector(`.trace${uid}`)?.classList.add("outdated");
    drawnOn = element;
  }

  function clear() {
    for (const path of drawnOn?.querySelectorAll(".refit") ?? []) path.remove();
    for (const line of drawnOn?.querySelectorAll(".outdated") ?? []) line.classList.remove("outdated");
    drawnOn = null;
  }

  function followDrags(plot, isAdding) {
    plot.element.on("plotly_selecting", (event) => {
      const trace = plot.data.find(({ meta }) => meta === "refit");
      if (!trace || !event) return;
      const caught = event.points.filter(({ data }) => data.meta === "cases").map(({ data, pointNumber }) => data.customdata[pointNumber]);
      const gone = new Set([...caught, ...(isAdding() ? fittingroom.plots.selected() : [])]);
      clear();
      if (gone.size) drawWithout(plot.element, trace, heightsWithout(trace, gone));
    });
  }

  // By then the server's figure has the line.
  addEventListener("pagedrawn", clear);
  return { opensCell, followDrags };
})();
