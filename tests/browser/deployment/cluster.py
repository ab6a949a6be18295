"""The arrangement of compose.yaml without its containers: two replicas behind nginx, on PostgreSQL."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import requests

from tests.browser.deployment.ports import free_port, wait_for_port
from tests.browser.driver import ROOT, Server

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NGINX_MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}
"""


def replaced(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


class Cluster:
    def __init__(self, folder, database_url, cleanup):
        self.database = Path(parse_qs(urlsplit(database_url).query)["host"][0]) / "data"
        self.access_log, self.replicas = folder / "access.log", []
        settings = {"DATABASE_URL": database_url, "URL_PREFIX": "/fitting", "PROXIES": "1"}
        environment = {f"FITTINGROOM_{name}": value for name, value in settings.items()}

        def start_replica(_):
            self.replicas.append(replica := Server(folder / "home", environment=environment))
            cleanup.callback(lambda: replica.process.returncode or replica.kill())

        with ThreadPoolExecutor() as together:
            list(together.map(start_replica, range(2)))
        self._start_nginx(folder, cleanup)

    def _start_nginx(self, folder, cleanup):
        port = free_port()
        upstreams = " fail_timeout=2s; ".join(f"server 127.0.0.1:{each.port}" for each in self.replicas)
        local = {
            "server fittingroom:8050": upstreams,
            "listen 8080": f"listen 127.0.0.1:{port}",
            "/var/log/nginx/access.log": self.access_log,
        }
        (folder / "site.conf").write_text(replaced((ROOT / "deploy/nginx.conf").read_text(), local))
        (folder / "nginx.conf").write_text(NGINX_MAIN)
        command = [NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        cleanup.callback(cleanup.enter_context(subprocess.Popen(command)).kill)
        wait_for_port(port)
        self.address = f"http://127.0.0.1:{port}/fitting/"

    def restart(self):
        for replica in self.replicas:
            replica.kill()
        with ThreadPoolExecutor() as together:
            list(together.map(Server.start, self.replicas))
        for _ in range(100):
            if self.health() == 200:
                return
            time.sleep(0.1)

    def health(self):
        return requests.get(f"{self.address}health", timeout=30).status_code

    def control_database(self, action):
        """`stop` is a crash, with no checkpoint. `restart` starts it as it was started before."""
        version = (self.database / "PG_VERSION").read_text().strip()
        command = [f"/usr/lib/postgresql/{version}/bin/pg_ctl", action, "-D", ".", "-m", "immediate"]
        log = ["-l", self.database.with_name("log"), "-t", "120"]
        owner = self.database.owner()
        subprocess.run([*command, *log], user=owner, cwd=self.database, check=True, capture_output=True)
