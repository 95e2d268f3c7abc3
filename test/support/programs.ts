import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Debian's name for it, and its makers'. */
const exporter = (of: string) => ({
  names: [`prometheus-${of}-exporter`, `${of}_exporter`],
  debianPackage: `prometheus-${of}-exporter`,
});

const PROGRAMS = {
  postgres: { names: ["initdb"], debianPackage: "postgresql" },
  pgbouncer: { names: ["pgbouncer"], debianPackage: "pgbouncer" },
  redis: { names: ["redis-server"], debianPackage: "redis-server" },
  bubblewrap: { names: ["bwrap"], debianPackage: "bubblewrap" },
  mariadb: { names: ["mariadbd"], debianPackage: "mariadb-server" },
  nodeExporter: exporter("node"),
  chromium: { names: ["chromium", "chromium-browser", "google-chrome"], debianPackage: "chromium" },
  compose: { names: ["docker-compose"], debianPackage: "docker-compose-plugin" },
  sqlite: { names: ["sqlite3"], debianPackage: "sqlite3" },
  java: { names: ["javac"], debianPackage: "default-jdk-headless" },
  prometheus: { names: ["prometheus"], debianPackage: "prometheus" },
  promtool: { names: ["promtool"], debianPackage: "prometheus" },
  victoriaMetrics: { names: ["victoria-metrics", "victoria-metrics-prod"], debianPackage: "victoria-metrics" },
  alertmanager: { names: ["prometheus-alertmanager", "alertmanager"], debianPackage: "prometheus-alertmanager" },
  amtool: { names: ["amtool"], debianPackage: "prometheus-alertmanager" },
  haproxy: { names: ["haproxy"], debianPackage: "haproxy" },
  postgresExporter: exporter("postgres"),
  redisExporter: exporter("redis"),
  blackboxExporter: exporter("blackbox"),
  llamaCpp: { names: ["llama-server"], condaPackage: "llama.cpp" },
  ntfy: { names: ["ntfy"], condaPackage: "ntfy" },
  ollama: { names: ["ollama"], condaPackage: "ollama" },
};

export type Program = keyof typeof PROGRAMS;

/** Debian keeps these off the PATH. */
function postgresFolders() {
  const root = "/usr/lib/postgresql";
  return existsSync(root) ? readdirSync(root).map((version) => join(root, version, "bin")) : [];
}

export function findProgram(program: Program) {
  return [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin", ...postgresFolders()]
    .flatMap((folder) => PROGRAMS[program].names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));
}

function installCommand(program: Program) {
  const known = PROGRAMS[program];
  return "condaPackage" in known
    ? `micromamba install -c conda-forge ${known.condaPackage}`
    : `apt install ${known.debianPackage}`;
}

export const installAdvice = (missing: Program[]) =>
  `needs ${missing.join(" and ")}: ${missing.map(installCommand).join("; ")}`;

export function requireProgram(program: Program) {
  const path = findProgram(program);
  if (!path) throw new Error(`This test ${installAdvice([program])}`);
  return path;
}
