import { freePort, startDaemon } from "./daemon.ts";
import { requireProgram } from "./programs.ts";
import { remoteWrite, type Series } from "./remote-write.ts";

/** A real VictoriaMetrics in `dir` that takes samples of any age. How it answers queries is left as its users find it. */
export async function startVictoriaMetrics(dir: string) {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const flags = ["-storageDataPath=data", "-retentionPeriod=50y", `-httpListenAddr=${address}`];
  const { stop } = await startDaemon(requireProgram("victoriaMetrics"), flags, {
    cwd: dir,
    isReady: async () => (await fetch(`${url}/health`).catch(() => undefined))?.ok === true,
  });
  async function post(path: string, body?: string) {
    const reply = await fetch(`${url}${path}`, { method: "POST", body });
    if (!reply.ok) throw new Error(`VictoriaMetrics answered ${path} with ${reply.status}: ${await reply.text()}`);
  }
  // Until then, what it was sent lies in buffers that no query reads.
  const flush = () => post("/internal/force_flush");
  return {
    url,
    stop,
    importText: (text: string) => post("/api/v1/import/prometheus", text).then(flush),
    write: (series: Iterable<Series>) => remoteWrite(url, series).then(flush),
  };
}
