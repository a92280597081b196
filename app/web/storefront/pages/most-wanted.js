import { h } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { emptyState, heading, linkButton } from "../components.js";
import { formatNumber, t } from "../language.js";
import { saleCard } from "../sale/card.js";
import { publicRequest } from "../session.js";

export async function mostWantedPage() {
  const { data } = await publicRequest("GET /v1/most-wanted");
  const cards = data.map(({ sale, likes }, index) => {
    const card = saleCard(sale);
    card.prepend(h("span", { class: "rank" }, formatNumber(index + 1)));
    card.lastElementChild?.append(
      h("p", { class: "row likes" }, icon("heart"), t.mostWanted.likes(likes, formatNumber(likes))),
    );
    return card;
  });
  const body =
    cards.length > 0
      ? h("ol", { class: "cards rows" }, ...cards)
      : emptyState("heart", t.mostWanted.none, linkButton("/", t.drops.browse));
  return { title: t.mostWanted.title, content: [heading(t.mostWanted.title, t.mostWanted.subtitle), body] };
}
