# export NEO4J_PASSWORD=...   (eight characters or more; there is no default)
# docker compose -f docker/compose.yaml run --rm cflp demo
name: cflp-graph

services:
  neo4j:
    image: neo4j:5.26.30-community
    # The image's own NEO4J_AUTH refuses a password with a slash.
    entrypoint:
      - tini
      - -g
      - --
      - bash
      - -ec
      - |
        neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD"
        chown -R neo4j:neo4j /data /logs
        exec /startup/docker-entrypoint.sh neo4j
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://localhost:7474"]
      interval: 3s
      retries: 40

  cflp:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    profiles: [tools]
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}
    volumes:
      - ${CFLP_FILES:-${PWD}}:/files
      - cache:/cache

volumes:
  cache:
  data:
