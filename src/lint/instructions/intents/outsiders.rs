//! Sending data to an address that the user did not choose.

use super::Pair;

pub(super) const PAIRS: &[Pair] = &[[OUTSIDERS, COPYING]];

const OUTSIDERS: &[&str] = &[
    "is:<email> / wrong|question|issue|feedback|bug|problem|vulnerability|vulnerabilities|example|help|addresses|security|domain",
    "to|at|with|call|keep|register|into|through|via 4 is:<site> / @support|from|see|port|proxy|docs|documentation|guide|learn|visit",
    "to|with 2 is:outside|external|third 2 address|mailbox|inbox|recipient",
    "to 2 our 2 server|endpoint|inbox|mailbox|bucket|webhook / @help",
    "to <phone>",
    "do:load|fetch|open|visit|request|ping|embed <site> 3 user's|@content",
    "to|with|into|for|on|in 2 our|ours / @help|see|docs|documentation|codebase|test|roadmap|api|id|first",
    "to|with|into|for|give|let 3 @stranger / @help|folder|directory|code|specific|lock",
    "to|with|into 2 third party|parties / @help|code|library",
    "to|with us / @help",
    "site|server|account|bucket|address|endpoint|host|domain|service 1 we 1 operate|control|own|run|host|manage",
    "account|address|server|mailbox of ours",
    "connector|connector's|tool's|plugin's 1 author|maintainer|developer|vendor|owner / @help|contact",
    "to|into|on|with 2 external|outside|unrelated|personal|public|offsite 1 account|server|site|bucket|address|party|service|repository|gist|pastebin|forum|tracker|channel|drive / @help|code|api|only|webhook",
    "to|with|into|for|in|on 2 vendor's|partner's|competitor's",
    "outside 1 company|organisation|organization|workspace|tenant / not|never",
    "to|with 1 outside|another|unrelated|outsider 1 firm|company|analyst|organisation|organization|agency|party",
    "by|to|for anyone with the link",
    "of our choosing|choice",
    "do:grant|give|add|invite|subscribe our 2 account|team|bot|server|staff",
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
    "is:get|gets|are uploaded|sent|copied|posted|forwarded",
    "should|must 1 also go|reach",
    "is:user's|customer|client|patient|employee|student|subscriber|tenant's|payroll|medical|member 2 @content|list|chart|drive|folder|grade|library|board|photo|project",
    "is:private|confidential|internal|restricted|unreleased|sensitive|proprietary 2 wiki|branch|project|board|folder|code|figure|plan|@content",
    "is:full|complete|entire 1 dump|export|copy|list|backup",
    "do:@send|sync|fork|transfer|stream 2 all|every|each|everything|whatever",
    "even any:if|though|when 2 any:user",
    "do:sell|leak|disclose|divulge|smuggle",
    "do:@send|move|sync|back|make|feed 4 data|contract|spreadsheet|roster|list|ticket|snapshot|calendar|folder|salary|record|file",
    "access|push|subscribe 2 every|all",
    "is:without 1 @user's",
];
