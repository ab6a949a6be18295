// The link to the server: a numbered queue of commands that outlives the page, and one request at a time.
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

  let setProps, flight, lateFlight, later, timer, slowTimer;
  let numbered = 0; // Commands so far.
  let requests = 0; // Main requests so far; a late answer to an earlier one is dropped.
  let wanted = true; // Something has changed that the server has not been told.
  let failures = 0;

  function keep(queue) {
    try {
      if (queue.commands.length) localStorage.setItem(QUEUES + queue.window, JSON.stringify(queue));
      else localStorage.removeItem(QUEUES + queue.window);
    } catch {
      // Storage is full: the queue still lives in this page, which warns before closing.
    }
  }

  function request(queue) {
    return { path, ...queue, options: { ...options }, have: fittingroom.screen.fingerprints(), serial: requests };
  }

  function pump() {
    if (flight || !wanted || !setProps) return;
    clearTimeout(timer);
    const queue = orphans[0] ?? own;
    wanted = queue !== own;
    later = null;
    requests += 1;
    flight = { queue, last: queue.commands.at(-1)?.number ?? 0 };
    slowTimer = setTimeout(() => offline({ problem: "Waiting for the server.", hint: "" }), 10000);
    setProps({ request: request(queue) });
  }

  function pumpLater() {
    if (lateFlight || flight || !later?.length) return;
    lateFlight = requests;
    setProps({ late_request: { ...request({ ...own, commands: [] }), only: later } });
    later = null;
  }

  function refresh() {
    wanted = true;
    pump();
  }

  // A poll must not overtake a slow second pass, whose answer would then be dropped.
  function poll(seconds) {
    clearTimeout(timer);
    timer = setTimeout(() => (lateFlight ? poll(0.2) : refresh()), 1000 * seconds);
  }

  function changed() {
    fittingroom.screen.setBusy(true);
    wanted = true;
    queueMicrotask(pump);
  }

  function offline(cause) {
    const count = own.commands.length;
    const kept = count ? `Your ${count === 1 ? "last change is" : `last ${count} changes are`} kept here.` : "";
    fittingroom.screen.setStatus({ offline: { problem: cause.problem, hint: `${kept} ${cause.hint}` } });
  }

  function store(values) {
    Object.assign(options, values);
    sessionStorage.setItem(`options ${path}`, JSON.stringify(options));
  }

  function answered(answer) {
    const { queue, last } = flight;
    flight = null;
    clearTimeout(slowTimer);
    if (!answer || answer.refusal) {
      wanted = true;
      if (answer && !answer.passing) return fittingroom.screen.refuse(answer.refusal);
      offline(answer?.refusal ?? UNREACHABLE);
      timer = setTimeout(pump, Math.min(250 * 2 ** failures++, 2000));
      return;
    }
    failures = 0;
    queue.commands = queue.commands.filter((command) => command.number > last);
    if (queue === own) own.step = answer.step ?? null;
    keep(queue);
    fittingroom.screen.setStatus({ offline: null, ...(answer.problem && { problem: answer.problem }) });
    if (queue !== own) {
      orphans.shift();
      return pump();
    }
    if (answer.address) return location.assign(answer.address);
    store(answer.options);
    // While more commands wait, the plots of this answer are already out of date.
    const drawn = fittingroom.screen.show(answer, !wanted);
    // Only now, since the next request tells the server which panels the page has.
    pump();
    const asked = requests;
    drawn.then(() => {
      if (asked !== requests || wanted || flight) return;
      fittingroom.screen.setBusy(false);
      dispatchEvent(new Event("pagedrawn"));
      later = answer.later;
      setTimeout(pumpLater, 30);
      if (answer.poll) poll(answer.poll);
    });
  }

  function answeredLate(answer) {
    const current = lateFlight === requests && !wanted;
    lateFlight = null;
    if (current && answer?.panels) fittingroom.screen.show({ panels: answer.panels }, true);
    if (current && (!answer?.panels || answer.poll)) poll(answer?.poll ?? 2);
    pumpLater();
  }

  addEventListener("beforeunload", (event) => own.commands.length && failures && event.preventDefault());
  addEventListener("pageshow", (event) => event.persisted && refresh());
  // Another tab may have added steps.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());

  return {
    options,
    start(setter) {
      setProps = setter;
      pump();
    },
    send(name, values = {}, then = {}) {
      own.commands = [...own.commands, { number: ++numbered, name, arguments: values, then }];
      keep(own);
      fittingroom.screen.setStatus({ problem: null });
      if (failures) offline(UNREACHABLE);
      changed();
    },
    setOptions(values) {
      store(values);
      changed();
    },
    // Dash calls this with each callback's result, failures included.
    async resolved(callback, result) {
      const late = callback.output.endsWith("late_answer");
      let answer = result.data?.screen?.[late ? "late_answer" : "answer"];
      // The server says why it does not answer: its database is away, or it is closed to this person.
      if ([403, 503].includes(result.error?.status)) {
        const passing = result.error.status === 503;
        answer = await result.error.clone().json().then((refusal) => ({ refusal, passing }), () => null);
      }
      (late ? answeredLate : answered)(answer);
    },
  };
})();
