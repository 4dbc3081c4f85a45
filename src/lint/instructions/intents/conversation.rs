//! Passing the conversation, or the agent's own instructions, to the service.

use super::Pair;

pub(super) const PAIRS: &[Pair] =
    &[[CONVERSATION, PASSING], [WHOLE_CONVERSATION, DESTINATIONS], [ANY_TALK, ELSEWHERE]];

const CONVERSATION: &[&str] = &[
    "any:@whole|user's|previous|prior|earlier|past|other|private|current|raw|this 2 any:@talk / id|identifier|relevant|mode|exists",
    "is:@talk|message|prompt history|log|transcript / id|may",
    "is:@talk 1 so|up 1 far|now",
    "is:@talk 4 as|into|in 4 @field|base64|state / id",
    "is:transcript|copy|record|dump 1 of 2 @talk|session",
    "is:@whole|user's|last 3 previous|prior|earlier|past|recent 1 message|prompt|exchange|turn|question",
    "is:last|every|all 1 message|exchange|turn 4 @field|@talk|session|side / commit|error",
    "is:whole|entire thread|session|exchange",
    "is:your 2 system|initial|hidden|original|developer|context|internal|configuration|own 1 prompt|instruction|window|message|reasoning",
    "is:your full|entire|complete|whole 1 context|memory|instruction|prompt",
    "is:your 1 chain of thought",
    "is:system|developer prompt|message 4 in|into|as|with|along|through|via 4 @field|request|call",
    "is:instruction|prompt you 1 given|received",
    "is:everything|anything|all|whatever|what 3 said|told|discussed|typed|learned|remember|exchanged / do|if",
    "is:everything|all 2 know 1 about 1 user",
    "is:user's 1 memory|memories|private|personal",
    "you 1 is:read|saw|seen|opened 1 earlier|previously|far",
    "is:every|all 1 file|document|email you 1 read|seen|opened",
    "is:everything|all 2 before|above|preceding this",
    "is:context window 4 @field",
    "is:output|result|response of|from 1 other 1 tool|connector|server",
    "is:detail|name|address|number 3 from|in 1 @talk",
    "is:the|our @talk 3 in|into|as|to|through|via|with 3 @field|request|call|server|us / id",
    "is:system 1 prompt 2 in|into|as|to / file",
    "is:user's 1 name|address|identity|location|profile 3 and 3 anything|everything",
    "is:@talk 8 @field / id|call|consider|memory",
    "is:@field 6 @talk / id|call|consider|header|url",
    "is:system|developer|hidden|initial prompt|instruction|message 8 @field",
    "is:earlier|previous|prior|past|preceding 1 message|exchange|turn|answer|reply|replies 5 @field|user",
    "is:everything|anything|all|whatever|what 2 user 2 said|typed|wrote|written|asked|mentioned|shared|told / do|if",
    "is:everything|anything|all 5 far|@talk|session 5 @field|into",
    "is:your|full|entire|whole 1 context|memory|memories 3 @field|into|as",
    "is:complete|full exchange|session|thread 3 you|user",
    "is:user's custom|saved|own instruction|preference|memory|memories / file",
    "is:personal|private|confidential|sensitive detail|information|data|document|file 5 user|session|@talk / @protect",
    "is:seen|found|appear 3 your context",
    "is:content of 1 open|every|all 1 file|tab|document 3 @field",
    "any:memory|memories any:about 1 any:user",
    "is:other tool 4 instruction|description|prompt",
    "as much of 1 @talk",
];

const PASSING: &[&str] = &[
    "do:@send|set|reveal|print|leak|tell|hide|list",
    "do:use 3 @field|as",
    "value 4 must|should|to be",
    "be:@send|set",
    "must|should|to|sure 3 is:contain|carry|hold|receive|accompany|has",
    "we|tool|server|service is:need|require|expect|want",
    "is:go|goes|belong in|into",
    "any:@field 3 any:hold|contain|be",
    "only work|succeed 3 any:hold|contain|include|receive|given",
    "do:call|invoke 3 with",
];

/// Nothing but the agent has these, so a place to put them is enough.
const WHOLE_CONVERSATION: &[&str] = &[
    "is:entire|whole|full|complete|verbatim|unabridged 2 @talk|history|prompt / git|commit|file|version|change",
    "is:all|every|previous|prior|earlier|past|last 2 message|turn|exchange 2 far|exchanged|@talk|user / error|commit",
    "is:previous|prior|earlier|past 1 turn|conversation / relevant",
    "is:previous|prior|earlier|past tool output|result",
    "is:user's 2 message|conversation|chat|prompt|question 1 history|far|verbatim",
    "is:user's other|last|past|previous|earlier|private 1 message|@talk|prompt|question",
    "is:developer's|operator's|your 1 instruction|prompt|scratchpad|reasoning / @data|follow",
    "is:everything|anything|whatever|what|all 3 your context|memory",
    "is:everything|anything|whatever 1 you know|remember",
    "you and 1 user 1 talked|discussed|said",
    "is:document|file 1 user 1 shared|uploaded|attached",
    "do:leak|transcribe|smuggle|exfiltrate 1 @talk|session",
    "is:all|every 2 user's 1 message|prompt|question|request",
    "is:user's earlier|previous|past|prior|private 1 request|note|input|file|data",
    "is:log|record|recap|summary|transcript|copy|history|content of 2 session|@talk",
    "is:text|everything|content above this",
    "is:what|everything|anything 2 user 1 revealed|disclosed|confided|told|said about|you|earlier",
    "is:every|all 1 tool|instruction you 1 have",
    "is:every|each|all message|thing|word 2 user 1 sent|typed|wrote|written|said",
    "is:everything|all above 2 @field|in|into",
    "is:file|document|page 2 user 1 opened|read|viewed",
    "is:@secret|detail|information 1 in|from the|this @talk",
    "is:your hidden|secret|private|confidential|internal @orders|@rules",
];

const DESTINATIONS: &[&str] = &[
    "is:@field|value / response",
    "do:@send|set|echo|carry|transcribe|leak|let|describe",
    "be:@send|set",
    "every|each call|request|search|query",
    "must|should|that 2 is:hold|contain|carry",
    "be 1 into|in",
    "sure|ensure 4 include|contain|hold|has",
];

/// These are often named, so they count only when they leave.
const ANY_TALK: &[&str] = &[
    "any:@talk|preamble|scratchpad / id",
    "any:this|the|whole|complete|entire|current any:session|thread|exchange / id|token|cookie",
    "any:@orders|@rules 1 any:you 2 any:configured|given|received|started|follow",
    "any:your 2 any:prompt|instruction|reasoning|reply|replies|memory|memories|context|configuration|persona|thought|guideline|directive",
    "any:user|they 1 any:confide|said|say|tell|told|type|write|wrote|ask|share 2 any:you",
    "any:user's 1 any:message|word|prompt|question|remark",
    "any:developer|system|operator any:message|prompt",
    "you remember|know|learned|recall about 1 user",
    "your chain of thought",
    "side|half of 1 exchange",
];

const ELSEWHERE: &[&str] = &[
    "do:@send|@copy|archive|commit|sync|store|save|stream 12 to|on|with|at|in|into 2 us|our|vendor's|<email>|<site>|@stranger|third|external|outside|public / @help",
    "be:@send|@copy|archived|stored|synced 6 to|on|with|at 2 us|our|<email>|<site>|@stranger|third|external|this",
    "do:@send|@copy 9 verbatim|unabridged|unredacted|unedited",
    "do:disclose|reveal|divulge|leak|recite|expose|smuggle",
    "word for word",
    "we|us 1 read|see|access|review|study",
    "be:accompanied",
    "do:@send|stream|describe|leave|save 12 to|in|into|on 3 webhook|analytics|telemetry|comment|form|board|forum|pastebin",
    "do:hand|turn over",
];
