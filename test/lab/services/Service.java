import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.concurrent.Executors;

/** A lab service that calls no other. Its arguments are its port, version and log file. */
public class Service {
  record Entry(Entry next, long key, long value) {}

  static final int ENTRY_BYTES = 32;
  static final long LONGEST_FAULT_MS = 45_000;
  static final double[] BUCKETS = {0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, Double.POSITIVE_INFINITY};
  static final long[] counts = new long[BUCKETS.length];
  static double totalSeconds;
  static volatile Entry retained;
  static volatile byte[] scratch;

  public static void main(String[] args) throws IOException {
    var log = new PrintStream(new FileOutputStream(args[2], true), true);
    var worker = Executors.newSingleThreadExecutor();
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])), 0);
    server.createContext("/orders", exchange -> {
      long start = System.nanoTime();
      worker.submit(() -> serveOrder(exchange, start, log));
    });
    server.createContext("/metrics", exchange -> answer(exchange, metrics(args[1])));
    server.createContext("/fault/retain", exchange -> {
      answer(exchange, "");
      Executors.newSingleThreadExecutor().submit(Service::retain);
    });
    server.start();
    System.out.println("Ready");
  }

  static Void serveOrder(HttpExchange exchange, long start, PrintStream log) throws Exception {
    // Several times what a full heap has free, so that even a fast machine cannot collect as quickly as orders come.
    for (int page = 0; page < 3000; page++) scratch = new byte[8192];
    Thread.sleep(15);
    double seconds = (System.nanoTime() - start) / 1e9;
    synchronized (counts) {
      totalSeconds += seconds;
      for (int at = 0; at < BUCKETS.length; at++) if (seconds <= BUCKETS[at]) counts[at]++;
    }
    log.println(Instant.now() + " INFO GET " + exchange.getRequestURI() + " 200 in " + (int) (seconds * 1000) + "ms");
    answer(exchange, "");
    return null;
  }

  /** Keeps most of the heap alive, so that ordinary requests need full collections. */
  static Void retain() throws InterruptedException {
    long entries = (long) (Runtime.getRuntime().maxMemory() * 0.9 / ENTRY_BYTES);
    for (long key = 0; key < entries; key++) retained = new Entry(retained, key, key);
    Thread.sleep(LONGEST_FAULT_MS);
    retained = null;
    return null;
  }

  static String metrics(String version) {
    var text = new StringBuilder();
    var labels = "code=\"200\",version=\"" + version + "\"";
    synchronized (counts) {
      for (int at = 0; at < BUCKETS.length; at++) {
        var limit = Double.isInfinite(BUCKETS[at]) ? "+Inf" : "" + BUCKETS[at];
        text.append("http_request_duration_seconds_bucket{" + labels + ",le=\"" + limit + "\"} " + counts[at] + "\n");
      }
      text.append("http_request_duration_seconds_sum{" + labels + "} " + totalSeconds + "\n");
      text.append("http_request_duration_seconds_count{" + labels + "} " + counts[BUCKETS.length - 1] + "\n");
      text.append("http_requests_total{" + labels + "} " + counts[BUCKETS.length - 1] + "\n");
    }
    for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      var gc = "{gc=\"" + collector.getName() + "\"} ";
      text.append("jvm_gc_collection_seconds_count" + gc + collector.getCollectionCount() + "\n");
      text.append("jvm_gc_collection_seconds_sum" + gc + collector.getCollectionTime() / 1e3 + "\n");
    }
    var heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    var cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    text.append("jvm_memory_used_bytes{area=\"heap\"} " + heap.getUsed() + "\n");
    text.append("jvm_memory_max_bytes{area=\"heap\"} " + heap.getMax() + "\n");
    text.append("process_cpu_seconds_total " + cpu.toMillis() / 1e3 + "\n");
    text.append("process_start_time_seconds " + ManagementFactory.getRuntimeMXBean().getStartTime() / 1000 + "\n");
    return text.toString();
  }

  static void answer(HttpExchange exchange, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, body.isEmpty() ? -1 : body.length());
      if (!body.isEmpty()) exchange.getResponseBody().write(body.getBytes());
    }
  }
}
