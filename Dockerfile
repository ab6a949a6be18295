FROM python:3.11-slim AS build
RUN python -m venv /opt/fittingroom
COPY . /source
RUN /opt/fittingroom/bin/pip install --no-cache-dir --only-binary :all: \
    --constraint /source/constraints.txt "/source[postgresql]"

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /data --skel /dev/null fittingroom
COPY --from=build /opt/fittingroom /opt/fittingroom
ENV PATH=/opt/fittingroom/bin:$PATH \
    FITTINGROOM_HOME=/data \
    FITTINGROOM_HOST=0.0.0.0 \
    FITTINGROOM_PORT=8050
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s CMD ["python", "-c", \
    "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:%s/health' % os.environ['FITTINGROOM_PORT'])"]
ENTRYPOINT ["fittingroom"]
CMD ["--no-browser"]
