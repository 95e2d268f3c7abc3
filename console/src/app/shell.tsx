import { Menu as MenuIcon, Search } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Link, type Location, Outlet, ScrollRestoration } from "react-router";
import { useLiveUpdates } from "../api/live.ts";
import { t } from "../preferences.ts";
import { Sheet } from "../ui/dialog.tsx";
import { CurrentArea } from "../ui/tabs.tsx";
import { Toasts } from "../ui/toast.tsx";
import { Account } from "./account.tsx";
import { useAreas, useNavigation } from "./navigation.ts";
import { useShortcuts } from "./shortcuts.ts";

const Palette = lazy(() => import("./palette.tsx"));

const AREAS_IN_PHONE_BAR = 3;
const BAR_ITEM = "flex flex-1 flex-col items-center gap-0.5 py-2 text-xs text-muted aria-[current]:text-accent";

/** Every page that is loaded afresh has the same key, and would open scrolled to where the last one was left. */
const placeOf = ({ key, pathname, search }: Location) => key + pathname + search;

export function Shell() {
  const [overlay, setOverlay] = useState<"palette" | "menu">();
  const close = () => setOverlay(undefined);
  const search = () => setOverlay("palette");
  const isLost = useLiveUpdates() === "lost";
  const area = useAreas().find(({ isCurrent }) => isCurrent);
  useShortcuts(search);
  return (
    <div className="flex min-h-dvh">
      <a href="#content" className="fixed top-2 left-2 z-30 rounded-md bg-surface p-2 not-focus:sr-only">
        {t("Skip to content", "跳到正文")}
      </a>
      <aside className="sticky top-0 flex h-dvh w-56 shrink-0 flex-col gap-4 overflow-y-auto border-r p-3 max-md:hidden">
        <Link to="/" className="flex items-center gap-2 px-2 pt-2 text-base font-semibold tracking-tight">
          <img src="/assets/icon.svg" alt="" className="size-6" />
          {t("Dutyroom", "值班室")}
        </Link>
        <button
          type="button"
          onClick={search}
          className="field flex cursor-pointer items-center gap-2 border-line text-muted"
        >
          <Search aria-hidden className="size-4" />
          {t("Go to…", "跳转…")}
          <kbd className="ml-auto font-sans text-xs">{/Mac/.test(navigator.userAgent) ? "⌘K" : "Ctrl K"}</kbd>
        </button>
        <Groups />
        <Account />
      </aside>
      <main id="content" tabIndex={-1} className="flex min-w-0 flex-1 flex-col outline-none max-md:pb-14">
        <p role="status" className="sticky top-0 z-10 bg-raised px-4 py-1.5 text-center text-warning empty:hidden">
          {isLost && t("Live updates are interrupted. Reconnecting…", "实时更新已中断，正在重连…")}
        </p>
        <CurrentArea value={area}>
          <Outlet />
        </CurrentArea>
      </main>
      <PhoneBar search={search} more={() => setOverlay("menu")} />
      <Sheet title={t("Menu", "菜单")} hideTitle isOpen={overlay === "menu"} onOpenChange={close}>
        {() => (
          <>
            <Groups onGo={close} />
            <Account />
          </>
        )}
      </Sheet>
      <Suspense>{overlay === "palette" && <Palette close={close} />}</Suspense>
      <Toasts />
      <ScrollRestoration getKey={placeOf} />
    </div>
  );
}

function Groups({ onGo }: { onGo?(): void }) {
  return (
    <nav aria-label={t("Areas", "导航")} className="flex flex-1 flex-col gap-4">
      {useNavigation().map(({ label, areas }) => (
        <div key={label}>
          <p className="px-2 pb-1 text-xs font-medium text-muted">{label}</p>
          {areas.map(({ label, path, icon: Icon, isCurrent }) => (
            <Link
              key={path}
              to={path}
              onClick={onGo}
              aria-current={isCurrent ? "page" : undefined}
              className="flex min-h-10 items-center gap-2.5 rounded-md px-2 hover:bg-raised aria-[current]:bg-accent/10 aria-[current]:font-medium aria-[current]:text-accent md:min-h-8"
            >
              <Icon aria-hidden className="size-4" />
              {label}
            </Link>
          ))}
        </div>
      ))}
    </nav>
  );
}

/** At the bottom, where a thumb reaches. */
function PhoneBar({ search, more }: { search(): void; more(): void }) {
  return (
    <nav
      aria-label={t("Main areas", "主导航")}
      className="fixed inset-x-0 bottom-0 z-10 flex h-14 border-t bg-surface md:hidden"
    >
      {useAreas()
        .slice(0, AREAS_IN_PHONE_BAR)
        .map(({ label, path, icon: Icon, isCurrent }) => (
          <Link key={path} to={path} aria-current={isCurrent ? "page" : undefined} className={BAR_ITEM}>
            <Icon aria-hidden className="size-5" />
            {label}
          </Link>
        ))}
      <button type="button" onClick={search} className={BAR_ITEM}>
        <Search aria-hidden className="size-5" />
        {t("Go to", "跳转")}
      </button>
      <button type="button" onClick={more} className={BAR_ITEM}>
        <MenuIcon aria-hidden className="size-5" />
        {t("More", "更多")}
      </button>
    </nav>
  );
}
