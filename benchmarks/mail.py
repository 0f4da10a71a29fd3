"""Loading mail, beside Python's own reader."""

import base64
import email.utils
import mailbox
import os
import random
import time

from harness import command, header, row, run

MEGABYTES = int(os.environ.get("MAIL_MEGABYTES", 680))
PEOPLE = 2_000
RELAY = (
    "Received: from relay.example.org (relay.example.org [192.0.2.1])\n\tby mx.example.com; 1 Jan 2024 10:00 +0000\n"
)
PROSE = "Thank you for the notes from the meeting. I have a few things to add to them.\n"


def write_mbox(path, megabytes, attachment_bytes):
    """One person's mail, in which every tenth message has an attachment. Returns the number of messages."""
    rng = random.Random(0)
    attachment = base64.encodebytes(rng.randbytes(attachment_bytes)).decode()
    people = [f'"Person {number}" <p{number}@d{number % 50}.example.com>' for number in range(PEOPLE)]
    count = 0
    with path.open("w") as file:
        while file.tell() < megabytes * 1e6:
            sender, *recipients = rng.sample([people[0], *rng.sample(people[1:], 3)], 4)
            file.write(
                f"From - Mon Jan  1 10:00:00 2024\n{RELAY * 5}From: {sender}\nTo: {', '.join(recipients)}\n"
                f"Date: {email.utils.formatdate(1.6e9 + 600 * count)}\nMessage-ID: <{count}@example.com>\n"
                f"Subject: Notes\n\n{PROSE * 40}{attachment if count % 10 == 0 else ''}\n"
            )
            count += 1
    return count


def with_mailbox(path):
    box = mailbox.mbox(path)
    found = [[message[name] for name in ("From", "To", "Cc", "Bcc", "Date")] for message in box]
    box.close()
    return found


def cpu_seconds():
    """Of this process, and of the commands that it has waited for. The server's are not among them."""
    return sum(os.times()[:4])


def loading(bench):
    """the whole `cflp load` command on a warm server, and mailbox.mbox reading the same headers"""
    path = bench.scratch / "mail.mbox"
    header("MB", "messages", "load, s", "CPU, s", "peak MB", "mailbox, s", "CPU, s", "times faster", "by CPU")
    for attachment_bytes in (100_000, 1_000_000):
        count = write_mbox(path, MEGABYTES, attachment_bytes)
        command("load", f"first-{attachment_bytes}", path)  # the server gets faster as it warms up
        before = cpu_seconds()
        ours, peak = command("load", f"mail-{attachment_bytes}", path)
        between, start = cpu_seconds(), time.perf_counter()
        assert len(with_mailbox(path)) == count
        theirs = time.perf_counter() - start
        our_cpu, their_cpu = between - before, cpu_seconds() - between
        row(MEGABYTES, count, ours, our_cpu, peak, theirs, their_cpu, theirs / ours, their_cpu / our_cpu)


if __name__ == "__main__":
    run(__doc__, [loading])
