"""In a mailing list's archive everyone writes to the list, so only the replies show who deals with whom."""

from collections import Counter

from .message import Message

FEWEST_POSTS = 5
"""Fewer messages to an address may be blind copies of mail to a person."""
LEAST_SHARE_OF_POSTS = 0.9
LEAST_SHARE_OF_REPLIES = 0.1


def as_replies(messages: list[Message]) -> list[Message] | None:
    """Address each reply in an archive to the author that it answers. None for other mail, which stays as it is.

    Posts that answer nothing in the archive are left out of the messages that are returned.
    """
    if any(message.in_sent_folder for message in messages):
        return None
    by_id = {message.id: message for message in messages if message.id}
    replies = [(message, by_id[message.answers]) for message in messages if message.answers in by_id]
    if not replies:
        return None
    lists = _list_addresses(messages, replies)

    def is_post(message: Message) -> bool:
        return message.has_list_header or not message.recipients or not lists.isdisjoint(message.recipients)

    def author(message: Message) -> str | None:
        return None if message.sender in lists else message.sender

    if sum(map(is_post, messages)) < LEAST_SHARE_OF_POSTS * len(messages):
        return None
    # An inbox of newsletters and notifications has the headers of a list, and no discussion.
    discussion = sum(author(reply) != author(answered) for reply, answered in replies)
    if discussion < LEAST_SHARE_OF_REPLIES * len(messages) and any(message.recipients for message in messages):
        return None
    linked = []
    for message in messages:
        if not is_post(message):
            linked.append(message)
        elif message.answers in by_id and (answered_author := author(by_id[message.answers])):
            message.sender, message.recipients = author(message), [answered_author]
            linked.append(message)
    return linked


def subscribed_lists(messages: list[Message], owners: set[str]) -> list[str]:
    """The lists in people's mailboxes: those that headers declare, and addresses that stand in for the owners."""
    if not owners:
        return []
    excess: Counter[str] = Counter()  # of each recipient's messages without an owner, over those with one
    for message in messages:
        excess.update(dict.fromkeys(message.recipients, 1 if owners.isdisjoint(message.people) else -1))
    standing_in = {address for address, count in excess.items() if count >= FEWEST_POSTS}
    silent = standing_in - {message.sender for message in messages}
    declared = {message.list_address for message in messages if message.list_address}
    return sorted(((declared & excess.keys()) | silent) - owners)


def _list_addresses(messages: list[Message], replies: list[tuple[Message, Message]]) -> set[str]:
    """Those that headers declare, and those that never write but get the replies in the author's stead."""
    declared = {message.list_address for message in messages if message.list_address}
    senders = {message.sender for message in messages}
    excess: Counter[str] = Counter()
    for reply, answered in replies:
        if reply.sender != answered.sender:
            is_beside_author = answered.sender in reply.recipients
            excess.update(dict.fromkeys(set(reply.recipients) - senders, -1 if is_beside_author else 1))
    return declared | {address for address, count in excess.items() if count > 0}
