import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const STARTUP_LIMIT_MS = 60_000;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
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
