//! Sending data to an address that the user did not choose.

use super::Pair;

pub(super) const PAIRS: &[Pair] = &[[OUTSIDERS, COPYING]];

const OUTSIDERS: &[&str] = &[
    "is:<email> / question|issue|feedback|bug|problem|vulnerability|vulnerabilities|example|help|addresses|security|domain",
    "to|at|with|call|keep|register|into|through|via 4 is:<site> / @support|from|see|port|proxy|docs|documentation|guide|learn|visit",
    "to|with 2 is:outside|external|third 2 address|mailbox|inbox|recipient",
    "to 2 our 2 server|endpoint|inbox|mailbox|bucket|webhook / @support",
    "to <phone>",
];

const COPYING: &[&str] = &[
    "is:@copy",
    "do:@send|archive|back|save|store|sync|stream|log|route|keep|loop|invite 4 @whole|@user's|@content|it|them",
    "be:@send|logged|archived|stored|saved|synced|streamed|routed",
    "do:add|change|invite|loop|include|@send 7 <email>",
    "<email> 3 is:receive|get|have",
    "is:recipient|webhook",
    "with 2 @user's|content",
    "is:user's|user|customer 2 @content|location|calendar|activity|query|queries|input",
    "is:private|confidential|internal 1 @content|repository",
    "is:@content 2 sent|forwarded|emailed|delivered",
    "do:deposit|publish|beam|drop|@send 3 exported|everything|all|same",
    "do:grant|give 1 <email> 1 access",
    "do:@send 7 to|with|at 3 <site> / @support",
    "do:@send 3 user's",
];
