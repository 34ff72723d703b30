FROM python:3.11-slim AS build
RUN pip install --no-cache-dir "uv>=0.8"
ENV UV_PROJECT_ENVIRONMENT=/opt/qrelsmith UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1
WORKDIR /source
# The dependencies first, so that a change to the code reuses their layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra s3 --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra s3 --no-editable

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home qrelsmith \
    && install -d -m 700 -o qrelsmith -g qrelsmith /data
COPY --from=build /opt/qrelsmith /opt/qrelsmith
ENV PATH=/opt/qrelsmith/bin:$PATH QRELSMITH_DATA=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/qrelsmith
VOLUME /data
EXPOSE 8000
CMD ["qrelsmith", "serve", "--host", "0.0.0.0", "--port", "8000"]
