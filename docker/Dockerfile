FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE /src/
COPY cflp_graph /src/cflp_graph
COPY cypher /src/cypher
COPY loaders /src/loaders
RUN pip install --no-cache-dir /src && rm -r /src
COPY docker/as_owner.py /as_owner.py
# Any user may write here. A volume keeps the compiled loops, fonts and downloads between runs.
RUN mkdir --mode=1777 /cache
WORKDIR /files
ENTRYPOINT ["python", "/as_owner.py", "cflp"]
