"""What a notebook shows for a room: a link, and the page too where the browser can reach it."""

import os
import secrets
from html import escape

# With any of these, the browser is on another machine, where the room's port means something else.
REMOTE = ("JUPYTERHUB_USER", "COLAB_RELEASE_TAG", "KAGGLE_KERNEL_RUN_TYPE", "SSH_CONNECTION")
# In pixels. A cell that is a little narrower scales the page down, so that the variables stay in sight.
WITH_SIDEBARS = 1124
# The frame takes the notebook's own host name, since a browser sends no cookie to a frame of another site.
# It appears only once the server has answered, so a notebook that is opened later shows no broken page,
# and it goes when the server does, so that no edit is made in vain.
SCRIPT = """\
(async () => {{
  const place = document.getElementById("{id}");
  if (!place || location.protocol !== "http:") return;
  if (!["localhost", "127.0.0.1"].includes(location.hostname)) return;
  const link = place.querySelector("a");
  const address = new URL(link.href);
  address.hostname = location.hostname;
  const asking = new URL("/notebook/frame" + address.search, address);
  const answers = async () => (await fetch(asking).catch(() => null))?.ok;
  if (!(await answers())) return;
  const frame = document.createElement("iframe");
  frame.title = "Fitting Room";
  frame.src = link.href = address.href;
  const box = document.createElement("div");
  box.style = "margin-top: 4px; height: clamp(480px, 100vh - 140px, 820px); overflow: hidden;"
    + "border: 1px solid #8886; border-radius: 4px";
  new ResizeObserver(() => {{
    const share = box.clientWidth / {wide}, scale = share > 0.75 && share < 1 ? share : 1;
    frame.style = `display: block; border: 0; width: ${{100 / scale}}%; height: ${{100 / scale}}%;`
      + `max-width: none; transform: scale(${{scale}}); transform-origin: 0 0`;
  }}).observe(box);
  box.append(frame);
  place.querySelector("div")?.remove();
  place.append(box);
  do await new Promise((resume) => setTimeout(resume, 2000));
  while (box.isConnected && (await answers()));
  if (box.isConnected) place.textContent = "This room has closed. Your work is kept: run the cell again.";
}})();"""


def cell_html(url: str) -> str:
    place = f"fittingroom-{secrets.token_hex(8)}"
    link = f'<a href="{escape(url)}" target="_blank" rel="noopener">Open Fitting Room in a new tab</a>'
    if any(variable in os.environ for variable in REMOTE):
        return f"<div>{link}. The link works on the machine that runs this kernel.</div>"
    script = SCRIPT.format(id=place, wide=WITH_SIDEBARS)
    return f'<div id="{place}" style="width: 100%">{link}</div><script>{script}</script>'
