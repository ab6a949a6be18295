"""What a notebook shows for a room: a link, and the page too where the browser can reach it."""

import os
import secrets
from html import escape

# With any of these, the browser is on another machine, where the room's port means something else.
REMOTE = ("JUPYTERHUB_USER", "COLAB_RELEASE_TAG", "KAGGLE_KERNEL_RUN_TYPE", "SSH_CONNECTION")
# The frame takes the notebook's own host name, since a browser sends no cookie to a frame of another site.
# It appears only once the server has answered, so a notebook that is opened later shows no broken page.
SCRIPT = """\
(async () => {{
  const place = document.getElementById("{id}");
  if (!place || location.protocol !== "http:") return;
  if (!["localhost", "127.0.0.1"].includes(location.hostname)) return;
  const link = place.querySelector("a");
  const address = new URL(link.href);
  address.hostname = location.hostname;
  const asking = new URL("/notebook/frame" + address.search, address);
  if (!(await fetch(asking).catch(() => null))?.ok) return;
  const frame = document.createElement("iframe");
  frame.title = "Fitting Room";
  frame.src = link.href = address.href;
  frame.style = "display: block; box-sizing: border-box; width: 100%; margin-top: 4px;"
    + "height: clamp(480px, 100vh - 140px, 820px); border: 1px solid #8886; border-radius: 4px";
  place.querySelector("iframe")?.remove();
  place.append(frame);
}})();"""


def cell_html(url: str) -> str:
    place = f"fittingroom-{secrets.token_hex(8)}"
    link = f'<a href="{escape(url)}" target="_blank" rel="noopener">Open Fitting Room in a new tab</a>'
    if any(variable in os.environ for variable in REMOTE):
        return f"<div>{link}. The link works on the machine that runs this kernel.</div>"
    return f'<div id="{place}" style="width: 100%">{link}</div><script>{SCRIPT.format(id=place)}</script>'
