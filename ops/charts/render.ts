import { fileURLToPath } from "node:url";
import type { Chart } from "../../core/tools/signs.ts";
import { type ChartView, FONT, layOut } from "./layout.ts";

const PIXELS_PER_POINT = 2;

let libraries: ReturnType<typeof loadLibraries> | undefined;

/** A PNG that is legible at the width of a phone. */
export async function renderChart(chart: Chart, view: ChartView): Promise<Buffer> {
  libraries ??= loadLibraries();
  const { echarts, createCanvas } = await libraries;
  const { option, ...size } = layOut(chart, view);
  const canvas = createCanvas(size.width, size.height);
  // echarts asks for a browser's canvas, and uses only what this one has too.
  const drawing = echarts.init(canvas as never, undefined, { ...size, devicePixelRatio: PIXELS_PER_POINT });
  try {
    drawing.setOption(option);
    return await canvas.encode("png");
  } finally {
    drawing.dispose();
  }
}

async function loadLibraries() {
  const [echarts, { createCanvas, GlobalFonts }] = await Promise.all([
    import("./echarts.bundle.ts"),
    import("@napi-rs/canvas"),
  ]);
  const fontFile = fileURLToPath(echarts.FONT_URL);
  // A server seldom has a Chinese font, and a container often has no font at all.
  if (!GlobalFonts.registerFromPath(fontFile, FONT)) {
    throw new Error(`The font for charts, ${fontFile}, could not be read. Install Dutyroom again.`);
  }
  // Without a canvas to measure on, echarts guesses the width of text.
  echarts.setPlatformAPI({ createCanvas: () => createCanvas(1, 1) as never });
  return { echarts, createCanvas };
}
