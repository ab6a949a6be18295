// Streams a chosen, dropped or pasted file to the route that a file input names, with progress.
(() => {
  const TOO_LARGE = { problem: "The file is larger than this server takes.", hint: "Leave out some rows or columns." };
  const LOST = { problem: "The file did not reach the server.", hint: "Nothing was changed. Try again in a moment." };
  const { notify } = fittingroom;

  fittingroom.uploadFailed = (why) => {
    const { problem, hint } = why?.problem ? why : LOST;
    notify("uploading");
    notify("problem", problem, hint);
  };

  async function upload(input, content, name) {
    const root = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    const room = await fetch(`${root}room?bytes=${content.size}`).then((answer) => answer.json()).catch(() => ({}));
    if (room.problem) {
      input.value = "";
      return fittingroom.uploadFailed(room);
    }
    const address = new URL(input.dataset.upload, location);
    address.searchParams.set("name", name);
    const request = new XMLHttpRequest();
    const bar = (props) => ({ namespace: "dash_bootstrap_components", type: "Progress", props });
    const report = (words, fraction) => notify("uploading", words, bar({ value: 100 * (fraction ?? 1), animated: fraction === undefined }));
    notify("problem");
    report(`Sending ${name}…`, 0);
    request.upload.onprogress = ({ loaded, total }) => report(`Sending ${name}…`, loaded / total);
    request.upload.onload = () => report(`Reading ${name}…`, undefined);
    request.onloadend = () => {
      const answer = request.response;
      input.value = "";
      if (answer?.address) return location.assign(answer.address);
      if (answer?.upload) return dash_clientside.set_props("uploaded", { data: answer.upload });
      if (!answer?.options) return fittingroom.uploadFailed(answer ?? (request.status === 413 && TOO_LARGE));
      notify("uploading");
      fittingroom.link.setOptions(answer.options);
    };
    request.responseType = "json";
    request.open("POST", address);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.send(content);
  }

  const dropTarget = () => document.querySelector("input[data-drop]");
  const dragging = (on) => document.body.classList.toggle("dragging", on && Boolean(dropTarget()));

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.upload && target.files.length) upload(target, target.files[0], target.files[0].name);
  });
  // Left to itself, the browser would leave the page to show a dropped file.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    dragging(true);
  });
  document.addEventListener("dragleave", () => dragging(false));
  document.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    dragging(false);
    if (file) event.preventDefault();
    if (file && dropTarget()) upload(dropTarget(), file, file.name);
  });
  document.addEventListener("paste", ({ target, clipboardData }) => {
    const text = clipboardData.getData("text/plain");
    if (dropTarget() && text.includes("\n") && !target.matches("textarea, input:not([type=file])")) {
      upload(dropTarget(), new Blob([text]), "Pasted data");
    }
  });
  addEventListener("pageshow", () => notify("uploading"));
})();
