const iso = (timeMs: number) => new Date(timeMs).toISOString();
const nanos = (timeMs: number) => iso(timeMs).replace("Z", "000123Z");
const halves = (line: string) => [line.slice(0, line.length >> 1), line.slice(line.length >> 1)];
/** Go's encoder escapes what HTML would mind. */
const dockerJson = (log: string, timeMs: number) =>
  JSON.stringify({ log, stream: "stderr", time: nanos(timeMs) }).replace(
    /[<>&]/g,
    (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`,
  );

/** The lines that each runtime makes of one that a program wrote at `timeMs`. */
export const WRAPPERS: Record<string, (line: string, timeMs: number) => string[]> = {
  containerd: (line, timeMs) => [`${nanos(timeMs)} stderr F ${line}`],
  "CRI-O, in pieces": (line, timeMs) =>
    halves(line).map((half, at) => `${nanos(timeMs).replace("Z", "+00:00")} stdout ${"PF"[at]} ${half}`),
  "Docker's json-file": (line, timeMs) => [dockerJson(`${line}\n`, timeMs)],
  "Docker's json-file, in pieces": (line, timeMs) =>
    halves(line).map((half, at) => dockerJson(half + "\n".repeat(at), timeMs)),
  "kubectl logs --timestamps": (line, timeMs) => [`${nanos(timeMs)} ${line}`],
  "kubectl logs --prefix --timestamps": (line, timeMs) => [`[pod/cart-7d9f8b6c5-x2x4z/app] ${nanos(timeMs)} ${line}`],
  "docker compose logs -t": (line, timeMs) => [`cart-1  | ${nanos(timeMs)} ${line}`],
  "journalctl -o short-iso-precise": (line, timeMs) => [
    `${iso(timeMs).replace("Z", "000+0000")} web1 cart[71]: ${line}`,
  ],
  "journalctl -o json": (line, timeMs) => [
    JSON.stringify({ __REALTIME_TIMESTAMP: `${timeMs}000`, PRIORITY: "6", _PID: "71", MESSAGE: line }),
  ],
};

export const JAVA_TRACE = [
  "java.io.IOException: cannot <reserve>",
  "\tat shop.Pool.take(Pool.java:31)",
  "Caused by: java.net.ConnectException: refused",
  "\tat java.net.Socket.connect(Socket.java:633)",
  "\t... 7 more",
];

/** Lines of real programs and loggers, with the level that each states. */
export const LEVELLED: [line: string, level: string | undefined][] = [
  ['2026/03/01 09:59:00 [error] 7#7: *1 upstream timed out, request: "GET /api/logs?level=debug HTTP/1.1"', "error"],
  ["[info] user searched for ERROR codes", "info"],
  ['{"t":{"$date":"2026-03-01T09:59:00.000+00:00"},"s":"E",  "c":"CONTROL",  "id":20557,"msg":"terminating"}', "error"],
  ['{"t":{"$date":"2026-03-01T09:59:00.000+00:00"},"s":"I",  "c":"NETWORK",  "id":22944,"msg":"ERROR: sent"}', "info"],
  ["2026-03-01T09:59:00.000+0000 W  STORAGE  [initandlisten] journal is slow", "warn"],
  ["2026-03-01 09:59:00.000 +00:00 [FTL] Host terminated", "fatal"],
  ["[09:59:00 WRN] Slow request", "warn"],
  ['{"@t":"2026-03-01T09:59:00Z","@mt":"Lost {Id}","@l":"Fatal"}', "fatal"],
  ['{"@t":"2026-03-01T09:59:00Z","@mt":"ERROR codes listed"}', "info"],
  ["fail: Microsoft.AspNetCore.Server.Kestrel[13]", "error"],
  ["E0301 09:59:00.424 1 sync.go:147] lease lost", "error"],
  ['I0301 09:59:00.424 1 sync.go:147] "retrying" level=error', "info"],
  ["E, [2026-03-01T09:59:00.000000 #71] ERROR -- : lost", "error"],
  ["[Sun Mar 01 09:59:00.630874 2026] [authz_core:error] [pid 359:tid 364] AH01630: client denied", "error"],
  ["2026-03-01  9:59:00 0 [Note] InnoDB: no ERROR was found", "info"],
  ["2026-03-01  9:59:00 0 [Warning] Can't open and lock privilege tables", "warn"],
  ["2026-03-01 09:59:00.000 UTC [7] ERROR:  deadlock detected", "error"],
  ["2026-03-01 09:59:00.000 UTC [7] STATEMENT:  select ERROR from jobs", "info"],
  ["2026-03-01 09:59:00.000 UTC [7] app@shop LOG:  WARNING count: 0", "info"],
  ["71:M 01 Mar 2026 09:59:00.222 # Can't save in background", "warn"],
  ["[ALERT]    (71) : proxy 'a' has no server available!", "fatal"],
  ["26/03/01 09:59:00 [Executor task launch worker for task 0] ERROR Executor: lost", "error"],
  ["2026-03-01T09:59:00.000Z  INFO 1 --- [error-handler-1] c.s.Cart : FATAL is a level", "info"],
  ["2026-03-01 09:59:00,000 - cart.pool - CRITICAL - exhausted", "fatal"],
  ["WARNING:root:disk is filling", "warn"],
  ["[2026-03-01 09:59:00] production.ERROR: lost", "error"],
  ["[01-Mar-2026 09:59:00 UTC] PHP Fatal error:  Uncaught", "fatal"],
  ["01-Mar-2026 09:59:00.000 严重 [main] org.apache.catalina.Server 启动失败", "error"],
  ["2026-03-01T09:59:00.000Z\terror\tpool/take.go:31\tlost", "error"],
  ["2026-03-01 09:59:00.043225 E | etcdserver: request timed out", "error"],
  ["2026-03-01 09:59:00.043225 C | etcdmain: cannot listen", "fatal"],
  ["E260301 09:59:00.123456 71 server/node.go:1 lost", "error"],
  ["[E 260301 09:59:00 web:1] Uncaught", "error"],
  ["2026-03-01 09:59:00.123456: E tensorflow/core/a.cc:1] lost", "error"],
  ["2026-03-01 09:59:00.123456 W [71:puma] Rails -- slow", "warn"],
  ["[2026-03-01 09:59:00,123: ERROR/ForkPoolWorker-1] Task raised", "error"],
  ["[2026-03-01 09:59:00,123: WARNING/MainProcess] slow", "warn"],
  ["2026-03-01T09:59:00.123Z error failed to connect", "error"],
  ["2026-03-01T09:59:00.123Z info Error: none", "info"],
  ["2026/03/01 09:59:00 Error connecting to the database", "error"],
  ["[01-Mar-2026 09:59:00 UTC] PHP Parse error:  syntax", "error"],
  ["Sun Mar  1 09:59:00 2026 daemon.err dnsmasq[1]: cannot bind", "error"],
  ["2026-03-01 09:59:00.123 *ERROR* [main] lost", "error"],
  ["2026-03-01 09:59:00.123 |-ERROR in ch.qos.logback - lost", "error"],
  ["2026-03-01 09:59:00.123 【ERROR】 失败", "error"],
  ["2026-03-01 09:59:00,123 [system] ERROR shop.Cart - lost", "error"],
  ["2026-03-01 09:59:00,123 [alert] INFO shop.Cart - sent", "info"],
  ["2026-03-01 09:59:00,123 [trace:4bf92f3577b34da6] ERROR shop.Cart - lost", "error"],
  ["[info] ERROR codes were listed", "info"],
  ['{"L":"ERROR","M":"lost"}', "error"],
  ['{"logLevel":"WARN","msg":"slow"}', "warn"],
  ['{"level":"\\u001b[31merror\\u001b[39m","message":"lost"}', "error"],
  ["ERRO[0003] lost", "error"],
  ['time="2026-03-01T09:59:00Z" msg="set level=debug" level=warning', "warn"],
  ['{"msg":"ERROR level=error","ctx":{"level":"error"},"level":30}', "info"],
  ['{"level":50,"msg":"lost"}', "error"],
  ['{"message":"lost","level":400,"level_name":"ERROR"}', "error"],
  ['{"version":"1.1","short_message":"lost","level":3}', "error"],
  ['10.0.0.1 - - [01/Mar/2026:09:59:00 +0000] "GET /ERROR?level=error HTTP/1.1" 200 5 "-" "FATAL"', undefined],
  ["2026-03-01T09:59:00Z user searched for ERROR codes", undefined],
  ["error budget is fine, alert: none", undefined],
];
