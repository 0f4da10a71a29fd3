FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE /src/
COPY cflp_graph /src/cflp_graph
COPY cypher /src/cypher
COPY loaders /src/loaders
RUN pip install --no-cache-dir /src && rm -r /src
WORKDIR /files
ENTRYPOINT ["cflp"]
