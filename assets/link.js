// The link to the server: a numbered queue of commands that outlives the page, and one redraw at a time.
// Dash calls `sending` before each callback and `resolved` after it. See components/framework/dashboard.py.
fittingroom.link = (() => {
  const path = location.pathname;
  const QUEUES = `queue ${path} `;
  const UNREACHABLE = { problem: "The server cannot be reached.", hint: "Trying again…" };
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");

  const own = { window: id, step: Number(new URLSearchParams(location.search).get("step")) || null, commands: [] };
  // Queues that a closed or reloaded page left behind go first, under their own ids, so none is applied twice.
  const orphans = Object.keys(localStorage)
    .filter((key) => key.startsWith(QUEUES))
    .map((key) => JSON.parse(localStorage.getItem(key)));
  const options = { ...JSON.parse(sessionStorage.getItem(`options ${path}`)), dialog: null };

  let flight, timer, slowTimer, idleTimer, pause, progress, selected, lastRequest, sentAhead;
  let numbered = 0; // Commands so far.
  let redraws = 0; // Redraws asked for so far; an answer to any but the last is dropped.
  let wanted = true; // Something has changed that the workbench does not show yet.
  let secondPass = false; // The last redraw was only for the panels that wait. A click does not wait for it.
  let failures = 0;
  let drawnOnce = false;

  const onWorkbench = () => document.getElementById("workbench");
  const isRedraw = (callback) => callback.output.includes("..receipt.data");
  const behind = () => onWorkbench() && (wanted || (flight && !secondPass));
  const setBusy = (busy) => document.querySelector(`main:not([aria-busy="${busy}"])`)?.setAttribute("aria-busy", busy);

  function keep(queue) {
    try {
      if (queue.commands.length) localStorage.setItem(QUEUES + queue.window, JSON.stringify(queue));
      else localStorage.removeItem(QUEUES + queue.window);
    } catch {
      // Storage is full: the queue still lives in this page, which warns before closing.
    }
  }

  function store(values) {
    if (!Object.keys(values).length) return;
    Object.assign(options, values);
    sessionStorage.setItem(`options ${path}`, JSON.stringify(options));
  }

  function redraw(second = false) {
    if (!onWorkbench() || (flight && !secondPass) || !(wanted || second)) return;
    for (const one of [timer, slowTimer]) clearTimeout(one);
    // While the server puts off what an earlier page left behind, this page is drawn without it.
    const queue = (!drawnOnce && failures ? null : orphans[0]) ?? own;
    [wanted, secondPass, timer] = [queue !== own, second, null];
    flight = { queue, last: queue.commands.at(-1)?.number ?? 0 };
    if (!second) slowTimer = setTimeout(() => offline({ problem: "Waiting for the server.", hint: "" }), 10000);
    const data = { commands: queue.commands, serial: ++redraws };
    sendAhead(data);
    dash_clientside.set_props("queue", { data });
  }

  function refresh() {
    wanted = true;
    if (onWorkbench()) queueMicrotask(redraw);
    else dash_clientside.set_props("options", { data: { ...options } });
  }

  function offline({ problem, hint }, refused = false) {
    const count = [own, ...orphans].flatMap((queue) => queue.commands).length;
    const kept = count ? `Your ${count === 1 ? "last change is" : `last ${count} changes are`} kept here. ` : "";
    fittingroom.notify("offline", problem, kept + hint, count && refused ? cancelButton({ "data-give-up": "" }) : null);
  }

  function cancelButton(wiring) {
    const props = { children: "Cancel", className: "btn btn-sm btn-light ms-2", ...wiring };
    return { namespace: "dash_html_components", type: "Button", props };
  }

  // Of a heavy model's second pass, which leaving the tab cancels.
  function showProgress() {
    const leave = cancelButton({ "data-options": JSON.stringify({ tab: "Overview" }) });
    fittingroom.notify("offline", progress.problem, progress.hint, (options.tab ?? "Overview") === "Overview" ? null : leave);
  }

  // Forgets the changes that the server has put off. One that is being sent again may still get through.
  function giveUp() {
    for (const queue of [own, ...orphans]) keep(Object.assign(queue, { commands: [] }));
    refresh();
  }

  // The server says why it does not answer: its database is away, or the page is not this person's.
  async function failed(error, callback) {
    const why = [403, 404, 503].includes(error.status) && (await error.clone().json().catch(() => null));
    if (callback.output === "url.href") return fittingroom.uploadFailed(why);
    if (why && error.status !== 503) {
      fittingroom.notify("offline");
      fittingroom.notify("problem", why.problem, why.hint);
      return setBusy(false);
    }
    offline(why || UNREACHABLE, Boolean(why));
    clearTimeout(timer);
    timer = setTimeout(refresh, Math.min(250 * 2 ** failures++, 2000));
  }

  // Whether the answer is to be shown. While more changes wait, it is already out of date.
  function received(receipt) {
    const { queue, last } = flight;
    [flight, progress] = [null, receipt?.progress];
    clearTimeout(slowTimer);
    wanted ||= !receipt;
    if (!receipt) return false;
    queue.commands = queue.commands.filter((command) => command.number > last);
    keep(queue);
    if (receipt.problem) fittingroom.controls.refused(receipt.problem);
    if (queue === own) store(receipt.options);
    else orphans.shift();
    if (queue === own && !secondPass && !orphans.length) [own.step, pause, selected] = [receipt.following ? null : receipt.step, null, receipt.selected];
    pause = orphans.length ? 0.1 : (receipt.poll ?? pause);
    drawnOnce ||= queue === own;
    const current = !wanted;
    queueMicrotask(redraw);
    return current;
  }

  function finishSoon() {
    idleTimer = setTimeout(finish, 15);
  }

  // Once Dash has drawn every callback's answer, and Plotly every plot.
  async function finish() {
    clearTimeout(idleTimer);
    ReactDOM.flushSync(() => {});
    if (!redraws) redraw();
    if (behind()) return;
    const drawing = fittingroom.plots.draw(selected);
    selected = undefined;
    await drawing;
    if (behind() || flight) return;
    if (document.querySelector("._dash-loading-callback")) return finishSoon();
    dispatchEvent(new Event("pagedrawn"));
    setBusy(false);
    if (timer || !onWorkbench()) return;
    if (progress || (fittingroom.panels.waiting() && !secondPass)) timer = setTimeout(redraw, 30, true);
    else if (pause) timer = setTimeout(refresh, 1000 * pause);
  }

  // Dash reports an answer that never comes, but waits for ever on one that is cut short. So it gets each whole.
  const fetchHeaders = window.fetch;
  async function fetchWhole(address, settings) {
    const answer = await fetchHeaders(address, settings);
    const text = await (answer.status === 200 ? answer : answer.clone()).text();
    return Object.assign(answer, { json: async () => JSON.parse(text) });
  }

  // Dash takes a tenth of a click to send a redraw. So a copy of its last request leaves at once, with the new queue.
  function sendAhead(data) {
    if (!lastRequest) return;
    const { address, settings, payload } = lastRequest;
    payload.inputs[0].value = data;
    addPage(payload);
    sentAhead = { serial: data.serial, answer: fetchWhole(address, { ...settings, body: JSON.stringify(payload) }) };
    sentAhead.answer.catch(() => {}); // Dash reports it, unless a newer redraw has taken its place.
  }

  window.fetch = (address, settings) => {
    if (!String(address).includes("_dash-update-component")) return fetchHeaders(address, settings);
    const payload = JSON.parse(settings.body);
    if (!isRedraw(payload)) return fetchWhole(address, settings);
    lastRequest = { address, settings, payload };
    if (sentAhead?.serial !== payload.inputs[0].value.serial) return fetchWhole(address, settings);
    const { answer } = sentAhead;
    sentAhead = null;
    return answer;
  };

  function addPage(payload) {
    const { window, step } = (isRedraw(payload) && flight?.queue) || own;
    payload.page = { path, window, step, options, panels: fittingroom.panels.marks(), second_pass: secondPass };
  }

  addEventListener("click", (event) => event.target.closest?.("[data-give-up]") && giveUp());
  addEventListener("beforeunload", (event) => own.commands.length && failures && event.preventDefault());
  addEventListener("pageshow", (event) => event.persisted && refresh());
  // Another tab may have added steps.
  document.addEventListener("visibilitychange", () => !document.hidden && onWorkbench() && refresh());

  return {
    options,
    send(name, values = {}, then = {}) {
      own.commands = [...own.commands, { number: ++numbered, name, arguments: values, then }];
      keep(own);
      fittingroom.notify("problem");
      if (failures) offline(UNREACHABLE);
      setBusy(true);
      refresh();
    },
    setOptions(values) {
      store(values);
      setBusy(true);
      refresh();
      finishSoon();
    },
    sending: addPage,
    resolved(callback, result) {
      const { data, error, payload } = result;
      if (callback.clientside_function) return;
      if (isRedraw(callback)) {
        const latest = flight && (error || payload.inputs[0].value.serial === redraws);
        if (!(latest && received(data?.receipt?.data))) result.data = undefined;
        if (latest && !error && !data.receipt) setBusy(false);
      }
      if (error) return failed(error, callback);
      failures = 0;
      if (progress) showProgress();
      else fittingroom.notify("offline");
      delete result.data?.receipt;
      fittingroom.panels.fit(result.data ?? {}, isRedraw(callback));
      queueMicrotask(finish);
    },
  };
})();
