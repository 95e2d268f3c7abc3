import { ApiError, api, body } from "../api/client.ts";
import { useData } from "../api/queries.ts";
import { t } from "../preferences.ts";
import { ActionForm } from "../ui/actions.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Field } from "../ui/fields.tsx";
import { Panel } from "../ui/layout.tsx";
import { Failure, Loaded } from "../ui/states.tsx";
import { PreferenceButtons } from "./account.tsx";

const problems = (): Map<string | null, string> =>
  new Map(
    Object.entries({
      unreachable: t(
        "The sign-on provider cannot be reached. Try again, or use a key.",
        "无法连接单点登录服务。请重试，或使用密钥登录。",
      ),
      expired: t(
        "That took too long, or began in another browser. Try again.",
        "登录已超时，或是在另一个浏览器中发起的。请重试。",
      ),
      failed: t(
        "The provider did not confirm who you are. Try again; the server's log has the reason.",
        "单点登录服务未能确认你的身份。请重试，原因见服务器日志。",
      ),
      no_role: t(
        "None of your groups has a role here. Ask an admin to add one.",
        "你所在的用户组在这里都没有角色，请联系管理员添加。",
      ),
    }),
  );

const isOwnAddress = () => location.pathname === "/sign-in";

/** The page is loaded afresh, so that nothing of the last person's stays in memory. */
async function signIn(proof: { key: string } | { link: string }, refusal: string) {
  await api.POST("/auth/sign-in", { body: proof }).catch((error: unknown) => {
    throw error instanceof ApiError && error.status === 401 ? new Error(refusal) : error;
  });
  if (isOwnAddress()) location.replace("/");
  else location.reload();
}

/** A press is asked for, so that a mail scanner which opens the link does not use it up. */
function WithLink() {
  const refusal = t(
    "This link has been used, or has expired. Run “dutyroom console” for another.",
    "此链接已用过或已过期。运行“dutyroom console”可获得新链接。",
  );
  return (
    <>
      <ActionForm label={t("Sign in", "登录")} run={() => signIn({ link: location.hash.slice(1) }, refusal)}>
        <p>{t("This link signs you in, and works once.", "此链接可用于登录，仅限一次。")}</p>
      </ActionForm>
      <a href="/" className="link">
        {t("Sign in another way", "使用其他方式登录")}
      </a>
    </>
  );
}

function WithProviderOrKey() {
  const providers = useData(["providers"], () => body(api.GET("/auth/oidc")));
  const problem = problems().get(new URLSearchParams(location.search).get("problem"));
  const next = new URLSearchParams({ next: isOwnAddress() ? "/" : location.pathname + location.search });
  const refusal = t(
    "This key is unknown or revoked, or has expired. An admin can make another.",
    "此密钥不存在、已吊销或已过期，可请管理员重新创建。",
  );
  return (
    <>
      {problem && <Failure error={new Error(problem)} />}
      <Loaded query={providers}>
        {({ items }) =>
          items.map(({ label, url }) => (
            <a key={url} href={`${url}?${next}`} className={`${buttonClass()} w-full`}>
              {t(`Continue with ${label}`, `使用 ${label} 登录`)}
            </a>
          ))
        }
      </Loaded>
      <ActionForm label={t("Sign in", "登录")} run={(value) => signIn({ key: value("key") }, refusal)}>
        <Field
          name="key"
          type="password"
          autoComplete="current-password"
          isRequired
          label={t("API key", "API 密钥")}
          hint={t(
            "No key? Run “dutyroom console” on the server for a one-time link.",
            "没有密钥？在服务器上运行“dutyroom console”获取一次性链接。",
          )}
        />
      </ActionForm>
    </>
  );
}

export default function SignIn() {
  const isLink = isOwnAddress() && location.hash !== "";
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-4 p-4">
      <title>{`${t("Sign in", "登录")} · Dutyroom`}</title>
      <h1 className="flex items-center justify-center gap-2 text-xl font-semibold tracking-tight">
        <img src="/assets/icon.svg" alt="" className="size-7" />
        {t("Sign in to Dutyroom", "登录值班室")}
      </h1>
      <Panel>{isLink ? <WithLink /> : <WithProviderOrKey />}</Panel>
      <div className="flex justify-center">
        <PreferenceButtons />
      </div>
    </main>
  );
}
