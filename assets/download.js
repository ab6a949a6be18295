// Fetches an export with progress. The answer is lines of JSON, then the file; see server/exports.py.
(() => {
  const RETRY_MILLISECONDS = 2000;
  const LOST = { problem: "The download was cut short.", hint: "Try again in a moment." };
  const report = (problem, fraction) => fittingroom.screen.setStatus({ progress: { problem, fraction } });
  const running = new Set();

  // Resolves to the last line of JSON, and the bytes that came after it.
  async function prepared(reader) {
    for (let bytes = new Uint8Array(); ; ) {
      const end = bytes.indexOf(10);
      if (end < 0) {
        const { value, done } = await reader.read();
        if (done) return [LOST];
        bytes = bytes.length ? new Uint8Array(await new Blob([bytes, value]).arrayBuffer()) : value;
        continue;
      }
      const line = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
      bytes = bytes.subarray(end + 1);
      if (!("fraction" in line)) return [line, bytes];
      report("Preparing the file…", line.fraction || undefined);
    }
  }

  // Resolves to the problem, if there was one.
  async function download(address) {
    const response = await fetch(address);
    if (!response.ok) return response.json();
    const reader = response.body.getReader();
    const [outcome, start] = await prepared(reader);
    if (outcome.busy) {
      report("Waiting for other people’s exports…");
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
      return download(address);
    }
    if (outcome.problem) return outcome;
    let received = start.length;
    // Through a stream, so that the browser may keep a large file on disk.
    const rest = new ReadableStream({
      start: (stream) => stream.enqueue(start),
      async pull(stream) {
        const { value, done } = await reader.read();
        if (done) return stream.close();
        report(`Downloading ${outcome.name}…`, (received += value.length) / outcome.size);
        stream.enqueue(value);
      },
    });
    const file = await new Response(rest, { headers: { "Content-Type": "application/octet-stream" } }).blob();
    if (file.size !== outcome.size) return LOST;
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: outcome.name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    fittingroom.screen.confirm(`Downloaded ${outcome.name}.`);
  }

  document.addEventListener("click", async ({ target }) => {
    const path = target.closest("[data-download]")?.dataset.download;
    if (!path || running.has(path)) return;
    const steps = (fittingroom.link.options["export.steps"] ?? []).map((step) => ["step", step]);
    running.add(path);
    fittingroom.screen.setStatus({ problem: null });
    report("Preparing the file…");
    const problem = await download(`${path}?${new URLSearchParams([["progress", ""], ...steps])}`).catch(() => LOST);
    running.delete(path);
    fittingroom.screen.setStatus({ progress: null, ...(problem && { problem }) });
  });
})();
