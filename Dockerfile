FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
# git fetches plugins, and tini collects the processes that tools leave behind.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /var/lib/dutyroom
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/migrations migrations
COPY --from=build /app/playbooks playbooks
COPY --from=build /app/skills skills
COPY --from=build /app/core/db/pglite-worker.js core/db/
# The first layer of the config, and the place for yours: /etc/dutyroom/.dutyroom/config.toml.
COPY deploy/container.toml /home/node/.dutyroom/config.toml
RUN ln -s /app/dist/src/main.js /usr/local/bin/dutyroom
WORKDIR /etc/dutyroom
ENV NODE_ENV=production HOME=/home/node
USER 1000:1000
VOLUME /var/lib/dutyroom
EXPOSE 8787
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "dutyroom"]
CMD ["serve"]
