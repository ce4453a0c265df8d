FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN uv venv /opt/crowdlab \
    && uv pip install --no-cache --compile-bytecode --python /opt/crowdlab --constraint requirements.lock .

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 crowdlab && install -d -m 700 -o crowdlab /data
COPY --from=build /opt/crowdlab /opt/crowdlab
ENV PATH=/opt/crowdlab/bin:$PATH CROWDLAB_HOME=/data CROWDLAB_LOG_FORMAT=json
USER crowdlab
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["crowdlab", "serve", "--host", "0.0.0.0", "--port", "8000"]
