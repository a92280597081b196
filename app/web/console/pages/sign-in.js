import { h, setChildren } from "../../shared/dom.js";
import { failedWith } from "../../shared/http.js";
import { icon } from "../../shared/icons.js";
import { field, fieldError, form, input } from "../form.js";
import { keyWasRefused, signIn } from "../session.js";

/** Shows the sign-in form in place of the requested page. After signing in, a reload shows that page. */
export function showSignIn() {
  const key = input("key", "", { type: "password" });
  const name = input("operator", "", { maxlength: 60 });

  async function onSubmit() {
    const saved = await signIn(key.value.trim(), name.value.trim()).catch((error) => {
      throw failedWith(error, "unauthorized") ? fieldError(key, "is not the admin key or the read-only key") : error;
    });
    if (!saved) throw fieldError(key, "cannot be kept, because the browser forbids this site to store anything");
    location.reload();
  }

  const fields = [
    field("Key", key, "The admin key or the read-only key. It is kept until this tab closes."),
    field("Your name", name, "Optional. It is logged with what you do."),
  ];
  setChildren(
    document.body,
    h(
      "main",
      { class: "panel stack sign-in" },
      h("h1", { class: "brand" }, icon("bolt"), "seckill console"),
      keyWasRefused.take() && h("p", { class: "notice warn", role: "alert" }, "The key is no longer accepted."),
      form({ submitLabel: "Sign in", onSubmit }, ...fields),
    ),
  );
  key.focus();
}
