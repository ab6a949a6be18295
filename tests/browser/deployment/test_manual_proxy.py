"""The nginx sample of the manual, as it is printed there but for its certificate."""

import re
import subprocess

import requests

from tests.browser.deployment.cluster import NGINX, NGINX_MAIN, replaced
from tests.browser.deployment.ports import free_port, wait_for_port
from tests.browser.driver import ROOT


def test_no_log_holds_a_key_while_the_server_is_down(need, tmp_path):
    need(NGINX, "nginx")
    manual, port = (ROOT / "docs/deployment.md").read_text(encoding="utf-8"), free_port()
    (sample,) = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    local = {"443 ssl": f"127.0.0.1:{port}", "8050": free_port(), "/var/log/nginx": tmp_path}
    (tmp_path / "site.conf").write_text(replaced(re.sub(r"ssl_certificate.*", "", sample), local))
    (tmp_path / "nginx.conf").write_text(NGINX_MAIN)
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "main.log"]) as nginx:
        try:
            wait_for_port(port)
            assert (
                requests.get(f"http://127.0.0.1:{port}/fitting/enter?key=SECRET", timeout=30).status_code
                == 502
            )
        finally:
            nginx.terminate()
    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "/fitting/enter" in logs and "SECRET" not in logs
