import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { percentile } from "./load.ts";

/** Node itself says what it spent, as it leaves. */
const TELL_CPU = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.cpuUsage())))";

async function timeNode(args: string[], home: string) {
  const start = performance.now();
  const running = promisify(execFile)(process.execPath, ["--import", TELL_CPU, ...args], {
    env: { HOME: home },
    cwd: home,
  });
  running.child.stdin?.end();
  const { user, system } = JSON.parse((await running).stderr);
  return { wallMs: performance.now() - start, cpuMs: (user + system) / 1000 };
}

/** What a command adds to Node's own start: the median over `rounds`, in each of which both are run. */
export async function addedBy(command: string, home: string, rounds: number) {
  const args = [resolve("dist/src/main.js"), ...command.split(" "), "--config", "config.toml"];
  const [wall, cpu]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const [node, ours] = [await timeNode(["-e", "0"], home), await timeNode(args, home)];
    wall.push(ours.wallMs - node.wallMs);
    cpu.push(ours.cpuMs - node.cpuMs);
  }
  return { wallMs: percentile(wall, 0.5), cpuMs: percentile(cpu, 0.5) };
}
