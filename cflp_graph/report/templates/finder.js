{% include "network.js" %}

{% include "neighbourhood.js" %}

{% include "views.js" %}

// Find a member by typing or a team by choosing. Each view has an address, such as #member=ID or #group=Sales.
const MOST_MATCHES = 8;

// A function from what was typed to the members that match: whole ids and names first, then by their ties.
function memberSearch(network) {
  const entries = [...network.degrees.keys()].map((node) => {
    const spellings = [network.ids[node], network.name(node)];
    return { node, spellings, foldings: spellings.map(folded) };
  });
  return (typed) => {
    const matches = matcher(typed);
    const whole = folded(typed);
    const found = entries.filter((entry) => matches(entry.foldings.join(" ")));
    const exact = found.filter((entry) => entry.spellings.includes(typed));
    const alike = found.filter((entry) => entry.foldings.includes(whole));
    return [...new Set([...exact, ...alike, ...found])].map((entry) => entry.node);
  };
}

function describeMatches(typed, count) {
  if (!typed) return "Or start from those with the most ties:";
  if (!count) return `No member on this page matches “${typed}”.`;
  const found = `Found ${counted(count, "member")}`;
  return count > MOST_MATCHES ? `${found}. These are the first ${MOST_MATCHES}:` : `${found}:`;
}

function addFinder(section) {
  const data = section.querySelector(":scope > script");
  const network = new Network(JSON.parse(data.textContent));
  const isOneOfSeveral = document.querySelectorAll("[data-dataset]").length > 1;
  const addressOf = (view) => `#${new URLSearchParams(isOneOfSeveral ? { ...view, dataset: section.dataset.dataset } : view)}`;
  const groups = section.querySelector(".groups");
  const search = memberSearch(network);
  const input = html("input", { type: "search", autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const status = html("p", { role: "status", class: "quiet" });
  const matches = html("div", { class: "matches" });
  const view = html("div", { class: "view" });
  const teams = [...network.groups.keys()].slice(0, Number(groups?.dataset.teams ?? 0));
  const chooser = html("select", { "aria-label": "Choose a team" }, new Option("Choose a team", ""), ...teams.map((team) => new Option(team, team)));

  function linkNames(root) {
    for (const name of root.querySelectorAll(":not(a) > bdi:is([data-member], [data-group])")) {
      const { member, group } = name.dataset;
      const target = member === undefined ? network.groups.has(group) && { group } : network.viewOf(member);
      name.title = member ?? group;
      if (!target) continue;
      const link = html("a", { href: addressOf(target) });
      name.replaceWith(link);
      link.append(name);
    }
    return root;
  }

  linkNames(section);
  // Copied before a filter or a sort can change them.
  const groupRows = groups ? [...groups.querySelector("tbody").rows, ...linkNames(groups.lastElementChild.content).children].map((row) => row.cloneNode(true)) : [];

  function show() {
    const address = new URLSearchParams(location.hash.slice(1));
    const [member, group] = [address.get("member"), address.get("group")];
    const isHere = (member ?? group) !== null && (address.get("dataset") ?? section.dataset.dataset) === section.dataset.dataset;
    const node = network.numbers.get(member);
    if (!isHere) view.replaceChildren();
    else if (network.degrees.has(node)) view.replaceChildren(...memberView(network, node, view.clientWidth));
    else if (network.groups.has(group)) view.replaceChildren(...groupView(network, group, groupRows, section));
    else view.replaceChildren(html("h4", { tabindex: -1 }, "This page has no view of ", isolated(member ?? group)));
    linkNames(view);
    chooser.value = isHere && teams.includes(group) ? group : "";
  }

  function open() {
    show();
    view.firstChild?.scrollIntoView();
    view.firstChild?.focus();
  }

  // The best match shows at once, and the keyboard stays in the box. However much is typed, it is one step to go back.
  function refresh() {
    const typed = input.value.trim();
    const found = search(typed);
    status.textContent = describeMatches(typed, found.length);
    matches.replaceChildren(...found.slice(0, MOST_MATCHES).map((node) => isolated(network.nameAndId(node), { "data-member": network.ids[node] })));
    linkNames(matches);
    return typed && found.length ? addressOf({ member: network.ids[found[0]] }) : `#${section.id}-find`;
  }

  input.addEventListener("input", () => {
    history[history.state === "typed" ? "replaceState" : "pushState"]("typed", "", refresh());
    show();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) view.firstChild?.focus();
  });
  chooser.addEventListener("change", () => (location.hash = chooser.value && addressOf({ group: chooser.value })));
  window.addEventListener("hashchange", open);
  // A link to the view that is open changes no address, but must still lead there.
  section.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && open());
  // The picture is drawn to the page's width, so that its labels keep their size when a phone is turned.
  window.addEventListener("resize", () => {
    const member = network.numbers.get(new URLSearchParams(location.hash.slice(1)).get("member"));
    view.querySelector("figure")?.replaceWith(neighbourhood(network, member, view.clientWidth));
  });

  const leftOut = data.dataset.core - network.degrees.size;
  const room = `This page has room for the ${counted(network.degrees.size, "member")} with the most ties, and leaves out the other ${leftOut.toLocaleString("en")}. For one of those, run cflp report with --for ID.`;
  section.querySelector(".finder").replaceChildren(leftOut ? html("p", {}, room) : "", html("label", {}, "Type a member's name or id", input), status, matches, view);
  if (teams.length > 1 && !section.querySelector("header").dataset.team) section.querySelector("header").append(html("p", { class: "screen chooser" }, chooser));
  refresh();
  return open;
}

document.addEventListener("DOMContentLoaded", () => {
  const openers = [...document.querySelectorAll("[data-dataset]")].map(addFinder);
  addToolsToAll();
  for (const open of openers) open();
});
