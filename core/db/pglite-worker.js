// The inside of the database thread. It is JavaScript because Node 20 cannot start a thread from TypeScript.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite, parse, protocol } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";

/** @param {string} path */
function syncPath(path) {
  // Windows cannot flush a folder, nor anything else opened for reading.
  if (process.platform === "win32") return;
  const fd = fs.openSync(path, "r");
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** As shipped, PGlite's fsync does nothing, so a power cut would lose acknowledged commits. */
class DurableFS extends NodeFS {
  /** @override @type {NodeFS["init"]} */
  async init(pg, options) {
    const { emscriptenOpts } = await super.init(pg, options);
    emscriptenOpts.preRun?.push((module) => {
      const files = Reflect.get(module, "NODEFS");
      /** @param {{ nfd?: number, node: unknown }} stream A folder has no `nfd`. */
      files.stream_ops.fsync = ({ nfd, node }) => {
        if (nfd === undefined) syncPath(files.realPath(node));
        else fs.fsyncSync(nfd);
        return 0;
      };
    });
    return { emscriptenOpts };
  }
}

/**
 * Builds the database aside and moves it into place, because a half-made one would never open.
 * @param {string} dir
 */
async function createDatabase(dir) {
  const draft = `${dir}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  await (await PGlite.create(draft)).close();
  for (const name of fs.readdirSync(draft, { recursive: true, encoding: "utf8" })) syncPath(join(draft, name));
  syncPath(draft);
  fs.renameSync(draft, dir);
  syncPath(dirname(dir));
}

/** Dates, times and intervals, and arrays of them and of numerics. drizzle parses these itself. */
const AS_TEXT = Object.fromEntries(
  [1082, 1114, 1184, 1186, 1182, 1115, 1185, 1187, 1231].map((type) => [type, String]),
);

/** Forgetting all now and then bounds the memory, and replaces plans that were made when the tables were small. */
const MOST_PARSED = 500;
const RUNS_PER_PARSE = 10_000;

/** @type {Map<string, { name: string, types: number[] }>} */
const parsed = new Map();
let runs = 0;

/**
 * @param {PGlite} db
 * @param {Uint8Array[]} messages
 */
const exchange = (db, ...messages) =>
  db.execProtocolStream(Buffer.concat([...messages, protocol.serialize.sync()]), { syncToFs: false });

/**
 * PGlite's own `query` parses and plans anew each time, in six calls into WebAssembly. This takes one.
 * @param {PGlite} db
 * @param {string} text
 * @param {unknown[]} params
 */
async function execute(db, text, params) {
  const { serialize } = protocol;
  if (parsed.size === MOST_PARSED || ++runs % RUNS_PER_PARSE === 0) {
    await exchange(db, ...[...parsed.values()].map(({ name }) => serialize.close({ type: "S", name })));
    parsed.clear();
  }
  let statement = parsed.get(text);
  if (!statement) {
    const name = `s${parsed.size}`;
    const described = await exchange(db, serialize.parse({ name, text }), serialize.describe({ type: "S", name }));
    statement = { name, types: parse.parseDescribeStatementResults(described) };
    parsed.set(text, statement);
  }
  const values = statement.types.map((type, at) =>
    params[at] === null || params[at] === undefined ? null : (db.serializers[type] ?? String)(params[at]),
  );
  return exchange(
    db,
    serialize.bind({ statement: statement.name, values }),
    serialize.describe({ type: "P" }),
    serialize.execute(),
  );
}

/**
 * @param {PGlite} db
 * @param {import("./pglite-thread.ts").Statement} statement
 * @returns {Promise<import("./pglite-thread.ts").Reply>}
 */
async function run(db, { sql, params = [], rowMode }) {
  try {
    const [result] = parse.parseResults(await execute(db, sql, params), db.parsers, { rowMode, parsers: AS_TEXT });
    return { rows: result?.rows ?? [] };
  } catch (error) {
    // After a crash the engine's memory cannot be trusted: the thread ends, and the next one recovers from the log.
    if (!(error instanceof Error) || error.name === "RuntimeError") throw error;
    const { message, severity, code, detail, constraint } = /** @type {Error & Record<string, unknown>} */ (error);
    if (severity === "PANIC" || severity === "FATAL") throw new Error(message);
    const failure = { message, code, detail, constraint };
    return { failure };
  }
}

async function open() {
  if (!fs.existsSync(join(workerData, "PG_VERSION"))) await createDatabase(workerData);
  // Buffers are resident from the start, and the system caches the files anyway.
  const settings = [
    "fsync=on",
    "wal_sync_method=fsync",
    "max_wal_size=64MB",
    "min_wal_size=32MB",
    "shared_buffers=32MB",
  ];
  return PGlite.create({
    fs: new DurableFS(workerData),
    startParams: [...PGlite.defaultStartParams, ...settings.flatMap((setting) => ["-c", setting])],
  });
}

const db = await open();
let previous = Promise.resolve();
parentPort?.on("message", (message) => {
  previous = previous.then(async () => {
    if (message !== "close") return parentPort?.postMessage(await run(db, message));
    await db.close();
    process.exit();
  });
});
