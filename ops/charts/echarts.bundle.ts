import { LineChart } from "echarts/charts";
import { GraphicComponent, GridComponent, MarkLineComponent, TitleComponent } from "echarts/components";
import { use } from "echarts/core";
import { LabelLayout, LegacyGridContainLabel } from "echarts/features";
import { CanvasRenderer } from "echarts/renderers";

export { init, setPlatformAPI } from "echarts/core";

export const FONT_URL = import.meta.resolve(
  "@fontsource/noto-sans-sc/files/noto-sans-sc-chinese-simplified-400-normal.woff2",
);

use([LineChart, GraphicComponent, GridComponent, MarkLineComponent, TitleComponent]);
use([LabelLayout, LegacyGridContainLabel, CanvasRenderer]);
