import { Download } from "lucide-react";
import { buttonClass } from "../../ui/button.tsx";

/** A plain link, so that the browser streams it to disk however long it is. */
export const DownloadMirror = ({ sessionId, label }: { sessionId?: string; label: string }) => (
  <a href={sessionId ? `/api/sessions/${sessionId}/mirror` : "/api/mirror"} className={buttonClass()}>
    <Download aria-hidden className="size-4" />
    {label}
  </a>
);
