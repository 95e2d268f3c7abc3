import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const STARTUP_LIMIT_MS = 60_000;

/** Below the range from which the system serves `listen(0)` and outgoing connections, either of which could take ours. */
const FIRST_PORT = 12_000;
const PORTS = 10_000;

async function listenOn(port: number) {
  const server = createServer().listen(port, "127.0.0.1").unref();
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** It stays free until it is used, and between restarts: this process holds its twin, which warns the other tests off. */
export async function freePort() {
  for (let tries = 0; tries < 1000; tries++) {
    const port = FIRST_PORT + randomInt(PORTS);
    const trial = (await listenOn(port + PORTS)) && (await listenOn(port));
    if (!trial) continue;
    await once(trial.close(), "close");
    return port;
  }
  throw new Error(`Found no port from ${FIRST_PORT} on that can be listened on at 127.0.0.1.`);
}

const running = new Map<ChildProcess, NodeJS.Signals>();
process.on("exit", () => {
  for (const [child, signal] of running) child.kill(signal);
});

interface DaemonOptions extends SpawnOptions {
  /** Gets what the program has printed so far. */
  isReady(output: string): boolean | Promise<boolean>;
  stopSignal?: NodeJS.Signals;
}

/** Starts a server program and waits until it is ready. Stopped, it can start again with the same arguments. */
export async function startDaemon(path: string, args: string[], options: DaemonOptions) {
  const { isReady, stopSignal = "SIGKILL", ...spawnOptions } = options;
  let child: ChildProcess;

  async function stop() {
    if (running.has(child)) await Promise.all([once(child, "close"), child.kill(stopSignal)]);
  }

  async function restart() {
    await stop();
    const started = spawn(path, args, { ...spawnOptions, stdio: ["ignore", "pipe", "pipe"] });
    child = started;
    running.set(started, stopSignal);
    let output = "";
    const record = (text: unknown) => {
      output = `${output}${text}`.slice(-20_000);
    };
    started.on("error", record).on("close", () => running.delete(started));
    started.stdout.on("data", record);
    started.stderr.on("data", record);
    const deadline = performance.now() + STARTUP_LIMIT_MS;
    while (!(await isReady(output))) {
      if (!running.has(started) || performance.now() > deadline) {
        await stop();
        throw new Error(`${path} did not start:\n${output}`);
      }
      await sleep(20);
    }
  }

  await restart();
  return { stop, restart, pid: () => child.pid, signal: (signal: NodeJS.Signals) => child.kill(signal) };
}
