"""Two replicas behind nginx, under a URL prefix, on PostgreSQL."""

from urllib.parse import urlsplit

from tests.browser.journey import coaster_journey


def test_the_journey_passes_through_both_replicas(user, cluster, shared_data):
    paths = []
    user.context.on("request", lambda request: paths.append(urlsplit(request.url).path))
    coaster_journey(user, cluster, shared_data / "textbook" / "coasters_2014.csv", cluster.restart)
    assert [path for path in paths if path.startswith("/") and not path.startswith("/fitting/")] == []
    lines = [line.split() for line in cluster.access_log.read_text().splitlines()]
    answering = {line[-1] for line in lines if "/fitting/_dash-update-component" in line and "200" in line}
    assert answering == {f"127.0.0.1:{replica.port}" for replica in cluster.replicas}


def test_the_hosts_link_works_through_the_proxy_and_stays_out_of_its_log(user, cluster):
    (query,) = {urlsplit(replica.host_link).query for replica in cluster.replicas}
    assert user.page.goto(f"{cluster.address}classes").status == 403
    user.open(f"{cluster.address}enter?{query}")
    assert user.page.url == cluster.address
    assert user.page.goto(f"{cluster.address}classes").status == 200
    assert "/fitting/enter" in cluster.access_log.read_text()
    assert query.removeprefix("key=") not in cluster.access_log.read_text()
