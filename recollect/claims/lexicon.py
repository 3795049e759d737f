"""English word classes that shape a clause: function words, cues and verbs."""


def word_set(text: str) -> frozenset[str]:
    """Entries are separated by white space; an underscore joins the words of a phrase."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


DETERMINERS = word_set("a an the this that these those my our your his her their its some any")
PREPOSITIONS = word_set("""in on at to from for with by as into onto under behind inside near via
    about over during after before through towards toward until since without than except
    every each named called against""")
AUXILIARIES = {
    "am": "be", "is": "be", "are": "be", "was": "be", "were": "be", "be": "be", "been": "be",
    "being": "be", "'s": "be", "have": "have", "has": "have", "had": "have", "do": "do",
    "does": "do", "did": "do",
}  # fmt: skip
MODALS = word_set("can could may might must shall should will would 'd")
SUBJECT_PRONOUNS = word_set("i we he she it they you")
FUNCTION_WORDS = (
    DETERMINERS
    | (PREPOSITIONS - {"without", "except", "before", "after"})
    | frozenset(AUXILIARIES)
    | SUBJECT_PRONOUNS
    | word_set("of and or but me us him them myself per there here very so such 'd")
)
CONJUNCTIONS = word_set("and but so or because though although while whereas yet then plus")
# A clause that starts with one of these asserts nothing about the present on its own.
SUBORDINATORS = word_set("when whenever once until before after where who which whose what why")
QUESTION_WORDS = word_set("what why how when where who which any")
DISOWNING = word_set("just_kidding am_joking only_joking am_kidding jk not_true sarcasm")
SUPPOSING = DISOWNING | word_set("""if unless suppose supposing imagine pretend
    assume assuming whether
    hypothetically maybe perhaps possibly wish hopefully someday in_case let_'s_say in_theory
    rumour rumor rumours rumors allegedly supposedly reportedly according_to for_example e.g
    in_my_dream in_a_dream dream_that dream_last dream_where dreamt dreamed nightmare daydream
    in_my_novel in_my_story in_the_story in_the_game role-play roleplay in_character
    in_another_life in_an_ideal in_a_perfect in_the_event one_option one_idea the_plan_is
    idea_that claim_that belief_that myth assumption impression chance_that risk_that
    possibility not_that not_as_if not_saying ideally proposal propose proposed
    once_the once_this once_that as_soon_as provided_that checks_that verifies_that
    asserts_that make_sure""")
DISCOURSE = word_set("""in_fact in_other_news in_the_end at_last at_long_last for_the_record
    for_what for_context for_reference in_short in_any_case on_that_note on_a_side on_another_note
    from_what as_far_as as_you_know as_discussed as_agreed on_second_thought for_info""")
REPORTING_VERBS = word_set("""say tell claim think believe hear dream suggest insist write ask
    wonder doubt hope guess reckon suspect mention joke expect fear worry recommend deny assume
    bet argue state feel want""")
OPINION_VERBS = word_set("think believe guess reckon suspect feel bet")

CUE_PHRASES = {
    "change": word_set("""now right_now these_days nowadays lately recently from_now_on
        going_forward since_then as_of_now as_of_today starting_today effective_immediately finally
        turns_out it_turns_out change_of_plan change_of_plans after_all henceforth"""),
    "swap": word_set("instead"),
    "correction": word_set("i_meant i_meant_to_say"),
    "return": word_set("again once_again"),
    "addition": word_set("""also too as_well additionally in_addition on_the_side sometimes
        occasionally specifically to_be_precise to_be_exact more_precisely to_be_more_precise
        to_be_specific to_be_more_specific"""),
    "still": word_set("still"),
    "hedge": word_set("probably presumably"),
    "past": word_set("""originally initially back_then at_the_time as_a_kid as_a_child as_a_teenager
        before_that at_first long_ago a_long_time_ago ages_ago"""),
    "over": word_set("anymore any_more any_longer no_longer no_more"),
}
CORRECTIONS = word_set("""correction misspoke mistyped misremembered my_mistake my_bad my_error
    i_was_wrong i_meant typo scratch_that oops whoops i_lied got_that_wrong got_it_wrong
    that_was_wrong was_a_mistake i_was_mistaken mixed_that_up mixed_up strike_that erratum
    was_joking was_kidding i_exaggerated to_correct was_misleading made_that_up take_that_back
    take_it_back i_misread got_confused got_mixed_up i_retract disregard ignore_what forget_what
    was_incorrect was_wrong wrong_about false_alarm i_stand_corrected misunderstood spoke_too_soon
    had_that_wrong said_that_wrong said_it_wrong i_overstated had_it_wrong i_confess retracting
    retraction the_record_straight i_misheard""")
ADVERBS = word_set("""actually really just currently honestly totally absolutely
    definitely completely
    officially usually always generally normally typically mostly mainly truly quite pretty super
    kind_of sort_of kinda basically literally already fully entirely simply particularly especially
    genuinely personally seriously much very_much so_much a_lot quite_a_bit at_all at_the_moment
    by_the_way btw fyi of_course even ever only successfully permanently happily sadly
    unfortunately strictly regularly often exclusively for_good altogether approximately roughly
    all_the_time for_everything presently gradually eventually weirdly surprisingly luckily
    thankfully apparently overnight across_the_board now_and_then now_and_again""")
# Words that make up an aside with no content: "Oh, big news", "Quick heads up".
CHATTER = word_set("""oh ok okay well hey hi hello so yes yeah yep no nope not sorry anyway wait
    thanks please note quick small big good great bad funny fun fact thing news heads up heads-up
    reminder update updated edit psa team all everyone folks guys you know guess what for the record
    reference to be honest tbh lol haha ugh wow hmm um and but also a that i me my life important
    fwiw nb ps say earlier right decision sure just fair warning plot twist""")
CHANGE_ASIDES = word_set("update updated edit news actually")
TEMPORARY = word_set("""today tonight tomorrow this_morning this_afternoon this_evening
    this_weekend for_now temporarily this_once this_time for_once this_week_only next_week_only
    just_this_week just_next_week
    for_the_week for_the_weekend for_the_summer for_a_few_days for_the_day exceptionally""")

# Verbs that link a subject to a value and add nothing to the name of the attribute.
LIGHT_VERBS = word_set("""be have use run listen set sit live host store keep locate deploy hold
    schedule take stand happen occur configure base serve equal default cost plan book pin reside
    expose pay charge""")
CHANGING_VERBS = word_set("""move change switch migrate upgrade downgrade bump raise lower increase
    decrease reduce cut drop extend shorten push postpone delay reschedule shift slip bring pull
    update set reset rotate transfer scale rename rebrand relocate revert roll convert port rise
    fall grow double halve up adjust correct resize transition jump shrink rewrite
    trim slash boost lift expand lengthen tighten relax revise amend climb rebuild redo repoint
    rebook renegotiate""")
# These change an amount or a time. With a name they only carry something somewhere.
STEPPING_VERBS = word_set("bring push pull drop cut")
SWAPPING_VERBS = word_set("replace swap trade exchange ditch drop dump abandon leave")
QUITTING_VERBS = word_set("""stop quit leave drop ditch abandon cancel sell lose give_up give_away
    cut_out get_rid remove retire decommission uninstall shut_down phase_out sunset discontinue
    delete dump rehome donate move_off move_away migrate_off migrate_away switch_away drop_out
    come_off go_off resign step_down kill scrap unsubscribe move_out tear_down pay_off
    end terminate rip_out get_off trade_in wind_down shelve axe deprecate kick swear_off chuck
    throw_out throw_away close_down withdraw opt_out transition_off transition_away walk_away""")
VANISHING_VERBS = word_set("""die pass_away remove retire decommission shut_down discontinue
    delete cancel scrap sell steal sunset kill call_off tear_down disband
    shelve axe abandon wind_down close_down dissolve rip_out phase_out""")
# A second object of these verbs is one more, not another.
GATHERING_VERBS = word_set("""support accept include contain depend call talk integrate allow offer
    cover sell ship handle block know speak visit teach mention reference fix affect provide
    export import connect send receive return show list link fail need see""")
STARTING_VERBS = word_set("start begin come grow learn resume")
CONTINUING_VERBS = word_set("keep continue tend seem happen")
STOPPING_VERBS = word_set("stop quit cease give_up finish")
INTENDING_VERBS = word_set("""want hope try consider intend aim need think plan look debate
    contemplate discuss evaluate wish dream expect suppose promise refuse forget""")
IRREGULAR_PASTS = {"rewrote": "rewrite", "rewritten": "rewrite", "left": "leave", "ran": "run",
    "took": "take", "gave": "give", "bought": "buy", "sold": "sell", "wound": "wind",
    "brought": "bring", "went": "go", "began": "begin"}  # fmt: skip
VERB_SYNONYMS = {
    "get up": "wake up", "kick off": "start", "depart": "leave", "cut over": "switch",
    "go over": "switch", "swap over": "switch", "swap out": "swap", "cut back": "cut down",
}  # fmt: skip
PARTICLES = word_set("up down out off away rid over back forward")
KNOWN_VERBS = (
    LIGHT_VERBS
    | CHANGING_VERBS
    | SWAPPING_VERBS
    | GATHERING_VERBS
    | word_set("""own lead manage maintain work like love hate start end open close expire require
        point report drive prefer join quit stop retry rotate last weigh meet leave arrive
        turn sunset target renew retain publish trigger restart refresh reset
        smoke drink eat play study enable disable cancel remove retire begin go write build""")
)

SYNONYMS = {
    "favourite": "favorite", "fave": "favorite", "fav": "favorite", "colour": "color",
    "mobile": "phone", "cell": "phone", "telephone": "phone", "cellphone": "phone",
    "boss": "manager", "supervisor": "manager", "mum": "mother", "mom": "mother", "dad": "father",
    "db": "database", "prod": "production", "repo": "repository", "config": "configuration",
    "max": "maximum", "min": "minimum", "kids": "child", "kid": "child", "children": "child",
    "flat": "apartment", "film": "movie", "films": "movie", "bicycle": "bike", "gp": "doctor",
    "due": "deadline", "leader": "lead", "grey": "gray", "appt": "appointment",
    "weight": "weigh", "retention": "retain", "expiry": "expire", "expiration": "expire",
    "rotation": "rotate", "renewal": "renew", "ownership": "owner", "people": "person",
    "girlfriend": "partner", "boyfriend": "partner",
    "puppy": "dog", "kitten": "cat", "smoker": "smoke", "runner": "run", "swimmer": "swim",
    "drinker": "drink", "climber": "climb", "dancer": "dance", "vaper": "vape", "cyclist": "cycle",
    "surname": "lastname",
}  # fmt: skip
