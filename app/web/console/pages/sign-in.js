import { fill, h } from "../../shared/dom.js";
import { failedWith } from "../../shared/http.js";
import { icon } from "../../shared/icons.js";
import { field, form, input, mistake } from "../form.js";
import { keyWasRefused, signIn } from "../session.js";

/** Stands in for whichever page was asked for, which then loads. */
export function showSignIn() {
  const key = input("key", "", { type: "password" });
  const name = input("operator", "", { maxlength: 60 });

  async function work() {
    const kept = await signIn(key.value.trim(), name.value.trim()).catch((error) => {
      throw failedWith(error, "unauthorized") ? mistake(key, "is not the admin key or the read-only key") : error;
    });
    if (!kept) throw mistake(key, "cannot be kept, because the browser forbids this site to store anything");
    location.reload();
  }

  const fields = [
    field("Key", key, "The admin key or the read-only key. It is kept until this tab closes."),
    field("Your name", name, "Optional. It is logged with what you do."),
  ];
  fill(
    document.body,
    h(
      "main",
      { class: "panel stack sign-in" },
      h("h1", { class: "brand" }, icon("bolt"), "seckill console"),
      keyWasRefused.take() && h("p", { class: "notice warn", role: "alert" }, "The key is no longer accepted."),
      form({ submit: "Sign in", work }, ...fields),
    ),
  );
  key.focus();
}
