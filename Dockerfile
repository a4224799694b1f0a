FROM python:3.11-slim-bookworm AS build
# "[train]" adds what `gpface train` and `gpface evaluate` need.
ARG EXTRAS=""
WORKDIR /src
COPY . .
RUN python3 -m venv /opt/gpface \
    && /opt/gpface/bin/pip install --no-cache-dir --constraint deploy/constraints.txt ".${EXTRAS}"
# "accurate" downloads SigLIP. The model goes beside the bundled one, where no volume can hide it.
ARG MODEL=default
RUN if [ "${MODEL}" != default ]; then \
        /opt/gpface/bin/gpface models fetch "${MODEL}" \
            --store /opt/gpface/lib/python3.11/site-packages/gpface_store/bundled; \
    fi

FROM python:3.11-slim-bookworm
ARG MODEL=default
COPY --from=build /opt/gpface /opt/gpface
# A new volume takes the owner of the folder that it is mounted on.
RUN install -d -o 10001 -g 10001 /var/lib/gpface
ENV GPFACE_HOST=0.0.0.0 \
    GPFACE_MODEL=${MODEL} \
    GPFACE_STORE=/var/lib/gpface/models \
    GPFACE_CACHE=/var/lib/gpface/cache \
    HF_HOME=/tmp/huggingface \
    MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=20s \
    CMD ["python3", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('GPFACE_PORT', 8000))); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["/opt/gpface/bin/gpface"]
CMD ["serve"]
