"""Forms of an English word that a stemmer does not bring together.

A passage is indexed under these too, so that "did she win" finds "she won". A change here needs a
re-index.
"""

# Forms that are as often another word, such as "left", "saw", "ground" and "rose", are left out.
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught choose:chose,chosen come:came deal:dealt die:died,dying draw:drew,drawn
    drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt
    fight:fought find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone grow:grew,grown hear:heard hide:hid,hidden
    hold:held keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost make:made
    mean:meant meet:met pay:paid ride:rode,ridden run:ran say:said see:seen seek:sought sell:sold
    send:sent shoot:shot show:shown sing:sang,sung sink:sank,sunk sit:sat sleep:slept
    speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown understand:understood wake:woke
    wear:wore,worn win:won withdraw:withdrew,withdrawn write:wrote,written child:children
    foot:feet man:men mouse:mice person:people tooth:teeth wife:wives woman:women index:indices
    decide:decision,decisions
"""
# Each is found by the other.
_SPELLINGS = """
    behaviour:behavior colour:color favourite:favorite flavour:flavor harbour:harbor honour:honor
    labour:labor neighbour:neighbor centre:center metre:meter theatre:theater licence:license
    defence:defense catalogue:catalog programme:program grey:gray analyse:analyze
    authorise:authorize authorisation:authorization organise:organize organisation:organization
    initialise:initialize optimise:optimize optimisation:optimization mum:mom
"""

OTHER_FORM = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
} | {
    one + ending: other
    for pair in (entry.split(":") for entry in _SPELLINGS.split())
    for one, other in (pair, reversed(pair))
    for ending in ("", "s", "d")
}
"""By a word in lower case, the word that it is also indexed under."""
