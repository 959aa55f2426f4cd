// Part of the widened lavapipes: under GALLIVM_PERF=nopt, starts their kernels many times sooner.
//
// LLVM splits each operation on 32 or 64 lanes into up to hundreds of machine instructions, anew wherever it occurs, so
// a test spends its time compiling. This turns each of lavapipe's LLVM functions into a list of steps instead. A step
// is a copy of one instruction with its operands in memory. LLVM still compiles it, but once for all kernels.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <mutex>
#include <unordered_map>

using namespace llvm;

namespace {

// Takes the addresses of the operands, and then that of the result.
using Step = void(void**);
// An offset, doubled. The lowest bit tells the constants from the frame.
using Place = uint64_t;

// Code is a list of words. Each of these, or a Step, is followed by a count and so many words.
enum : uint64_t {
    RETURN,
    // A position.
    JUMP,
    // A Place and its size, the default position, then pairs of a value and a position.
    SWITCH,
};
constexpr unsigned MOST_OPERANDS = 64;

void run(const uint64_t* code, char* frame, char* constants) {
    auto at = [&](Place place) { return (place % 2 ? constants : frame) + place / 2; };
    for (const uint64_t* next = code; *next != RETURN;) {
        const uint64_t operation = next[0], count = next[1], *words = next + 2;
        if (operation == JUMP) {
            next = code + words[0];
        } else if (operation == SWITCH) {
            uint64_t value = 0, target = words[2];
            memcpy(&value, at(words[0]), words[1]);
            for (unsigned i = 3; i < count; i += 2)
                if (words[i] == value) target = words[i + 1];
            next = code + target;
        } else {
            void* operands[MOST_OPERANDS];
            std::transform(words, words + count, operands, at);
            reinterpret_cast<Step*>(operation)(operands);
            next = words + count;
        }
    }
}

// Flags take a byte each in memory.
Type* in_memory(Type* type) {
    return type->isIntOrIntVectorTy() && type->getScalarSizeInBits() < 8 ? type->getWithNewBitWidth(8) : type;
}

Value* load(IRBuilder<>& b, Type* type, Value* address) {
    return b.CreateTrunc(b.CreateAlignedLoad(in_memory(type), address, Align(1)), type);
}

void store(IRBuilder<>& b, Value* value, Value* address) {
    b.CreateAlignedStore(b.CreateZExt(value, in_memory(value->getType())), address, Align(1));
}

// Whether an operand must stay a constant in the step.
bool is_immediate(const Use& use) {
    auto* call = dyn_cast<IntrinsicInst>(use.getUser());
    return call && (call->isCallee(&use) || call->paramHasAttr(use.getOperandNo(), Attribute::ImmArg));
}

// The address of the function `step` in this text. Its machine code is kept in the folder LP_STEP_CACHE, if that is set.
uint64_t compile(const std::string& text) {
    // Threads may still be here when the process ends, so these are never destroyed.
    static auto& lock = *new std::mutex;
    static auto& compiled = *new StringMap<uint64_t>;
    static auto* jit = cantFail(orc::LLJITBuilder().create()).release();
    static auto* machine = cantFail(cantFail(orc::JITTargetMachineBuilder::detectHost()).createTargetMachine()).release();
    std::lock_guard guard(lock);
    uint64_t& address = compiled[text];
    if (address) return address;

    std::string name = "step" + utohexstr(xxh3_64bits(text + machine->getTargetFeatureString().str()));
    const char* folder = getenv("LP_STEP_CACHE");
    std::string path = folder ? folder + ("/" + name) : "";
    auto object = MemoryBuffer::getFile(path);
    if (!object) {
        LLVMContext context;
        SMDiagnostic error;
        auto module = parseAssemblyString(text, error, context);
        if (!module) report_fatal_error(error.getMessage());
        module->setDataLayout(machine->createDataLayout());
        module->getFunction("step")->setName(name);
        object = cantFail(orc::SimpleCompiler(*machine)(*module));
        auto write = [&](raw_ostream& file) { return file << (*object)->getBuffer(), Error::success(); };
        if (folder) consumeError(writeToOutput(path, write));
    }
    cantFail(jit->addObjectFile(std::move(*object)));
    return address = cantFail(jit->lookup(name)).getValue();
}

uint64_t make_step(const Instruction& inst) {
    Module module("", inst.getContext());
    IRBuilder<> b(inst.getContext());
    auto* step = Function::Create(FunctionType::get(b.getVoidTy(), b.getPtrTy(), false), Function::ExternalLinkage, "step", module);
    b.SetInsertPoint(BasicBlock::Create(inst.getContext(), "", step));
    unsigned taken = 0;
    auto next = [&] { return b.CreateLoad(b.getPtrTy(), b.CreateConstGEP1_32(b.getPtrTy(), step->getArg(0), taken++)); };

    Instruction* copy = inst.clone();
    copy->dropUnknownNonDebugMetadata();
    copy->setDebugLoc({});
    for (Use& use : copy->operands()) {
        if (!is_immediate(inst.getOperandUse(use.getOperandNo())))
            use = load(b, use->getType(), next());
        else if (auto* intrinsic = dyn_cast<Function>(use))
            use = module.getOrInsertFunction(intrinsic->getName(), intrinsic->getFunctionType()).getCallee();
    }
    b.Insert(copy);
    if (!copy->getType()->isVoidTy()) store(b, copy, next());
    b.CreateRetVoid();
    if (taken > MOST_OPERANDS) report_fatal_error("an instruction has too many operands for a step");

    std::string text;
    raw_string_ostream(text) << module;
    return compile(text);
}

// Leaves no dead code, no phis, no stores of whole arrays and only offsets in bytes, so that steps are few and small.
void simplify(Function& function) {
    EliminateUnreachableBlocks(function);
    for (BasicBlock* block : post_order(&function)) {
        for (Instruction* inst : to_vector(make_pointer_range(reverse(*block)))) {
            if (inst->isLifetimeStartOrEnd() || isInstructionTriviallyDead(inst)) {
                inst->eraseFromParent();
            } else if (auto* element = dyn_cast<GetElementPtrInst>(inst)) {
                IRBuilder<> b(inst);
                Value* offset = emitGEPOffset(&b, function.getDataLayout(), element, true);
                inst->replaceAllUsesWith(b.CreatePtrAdd(element->getPointerOperand(), offset));
                inst->eraseFromParent();
            } else if (isa<StoreInst>(inst) && isa<ConstantAggregateZero>(inst->getOperand(0))) {
                IRBuilder<> b(inst);
                uint64_t bytes = function.getDataLayout().getTypeStoreSize(inst->getOperand(0)->getType());
                b.CreateMemSet(inst->getOperand(1), b.getInt8(0), bytes, {});
                inst->eraseFromParent();
            }
        }
    }
    for (BasicBlock& block : function)
        for (PHINode* phi : to_vector(make_pointer_range(block.phis()))) DemotePHIToStack(phi);
}

// Turns one function into code for `run`.
class Assembler {
    Function& function;
    const DataLayout& layout = function.getDataLayout();
    IRBuilder<> b{function.getContext()};
    std::vector<uint64_t> code;
    std::vector<Constant*> constants;
    uint64_t frame_bytes = 0, constant_bytes = 0;
    DenseMap<Value*, Place> places;
    // The places of dead values that never left their block.
    DenseMap<Type*, SmallVector<Place>> spare;
    std::unordered_multimap<size_t, std::pair<Instruction*, uint64_t>> steps;
    // The words that are to hold a block's position.
    std::vector<std::pair<size_t, BasicBlock*>> jumps;

    Place reserve(uint64_t bytes, Align align = Align(16)) {
        frame_bytes = alignTo(frame_bytes, align) + bytes;
        return (frame_bytes - bytes) * 2;
    }

    Place place_of(Value* value) {
        auto [entry, is_new] = places.try_emplace(value);
        if (!is_new) return entry->second;
        Type* type = in_memory(value->getType());
        uint64_t bytes = layout.getTypeAllocSize(type);
        if (isa<Constant>(value)) {
            constants.push_back(cast<Constant>(b.CreateZExt(value, type)));
            return entry->second = std::exchange(constant_bytes, constant_bytes + bytes) * 2 + 1;
        }
        auto* inst = dyn_cast<Instruction>(value);
        bool can_share = inst && !spare[type].empty() && !inst->isUsedOutsideOfBlock(inst->getParent());
        return entry->second = can_share ? spare[type].pop_back_val() : reserve(bytes);
    }

    uint64_t step_for(Instruction& inst) {
        hash_code key = hash_combine(inst.getOpcode(), inst.getType());
        for (Use& use : inst.operands()) key = hash_combine(key, is_immediate(use) ? use.get() : nullptr, use->getType());
        for (auto& [_, known] : make_range(steps.equal_range(key)))
            if (inst.isSameOperationAs(known.first) && inst.hasSameSubclassOptionalData(known.first)) return known.second;
        return steps.emplace(key, std::pair(&inst, make_step(inst)))->second.second;
    }

    void add_target(BasicBlock* block) {
        jumps.emplace_back(code.size(), block);
        code.push_back(0);
    }

    void add_switch(Value* value, BasicBlock* otherwise, ArrayRef<std::pair<uint64_t, BasicBlock*>> cases) {
        code.insert(code.end(), {SWITCH, 3 + 2 * cases.size(), place_of(value), layout.getTypeStoreSize(value->getType())});
        add_target(otherwise);
        for (auto [match, target] : cases) code.push_back(match), add_target(target);
    }

    void add(Instruction& inst) {
        if (auto* branch = dyn_cast<BranchInst>(&inst)) {
            if (branch->isConditional())
                return add_switch(branch->getCondition(), branch->getSuccessor(0), {{0, branch->getSuccessor(1)}});
            code.insert(code.end(), {JUMP, 1});
            add_target(branch->getSuccessor(0));
        } else if (auto* choice = dyn_cast<SwitchInst>(&inst)) {
            SmallVector<std::pair<uint64_t, BasicBlock*>> cases;
            for (auto one : choice->cases()) cases.emplace_back(one.getCaseValue()->getZExtValue(), one.getCaseSuccessor());
            add_switch(choice->getCondition(), choice->getDefaultDest(), cases);
        } else if (inst.isTerminator()) {
            code.push_back(RETURN);
        } else {
            size_t start = code.size();
            code.insert(code.end(), {step_for(inst), 0});
            for (Use& use : inst.operands())
                if (!is_immediate(use)) code.push_back(place_of(use));
            if (!inst.getType()->isVoidTy()) code.push_back(place_of(&inst));
            code[start + 1] = code.size() - start - 2;
        }
    }

    void add_blocks() {
        DenseMap<BasicBlock*, size_t> positions;
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
            positions[block] = code.size();
            SmallDenseMap<Value*, unsigned, 32> uses_left;
            for (Instruction& inst : *block) {
                add(inst);
                if (!inst.isUsedOutsideOfBlock(block)) uses_left[&inst] = inst.getNumUses();
                for (Value* operand : inst.operand_values())
                    if (uses_left.count(operand) && --uses_left[operand] == 0)
                        spare[in_memory(operand->getType())].push_back(places[operand]);
            }
        }
        for (auto [word, block] : jumps) code[word] = positions[block];
    }

    Constant* global(Constant* contents) {
        return new GlobalVariable(*function.getParent(), contents->getType(), true, GlobalValue::PrivateLinkage, contents);
    }

public:
    explicit Assembler(Function& function) : function(function) {}

    void replace_body() {
        auto old_blocks = to_vector(make_pointer_range(function));
        Align align(16);
        // Stands for the frame's address in the old blocks, and is that address in the new one.
        auto* frame = new AllocaInst(b.getInt8Ty(), 0, nullptr, align);
        Type* result_type = function.getReturnType();
        Place result = result_type->isVoidTy() ? 0 : reserve(layout.getTypeAllocSize(result_type));
        for (BasicBlock* block : old_blocks) {
            for (Instruction& inst : make_early_inc_range(*block)) {
                b.SetInsertPoint(&inst);
                if (auto* variable = dyn_cast<AllocaInst>(&inst)) {
                    align = std::max(align, variable->getAlign());
                    Place place = reserve(*variable->getAllocationSize(layout), variable->getAlign());
                    inst.replaceAllUsesWith(b.CreatePtrAdd(frame, b.getInt64(place / 2)));
                    inst.eraseFromParent();
                } else if (isa<ReturnInst>(inst) && !result_type->isVoidTy()) {
                    store(b, inst.getOperand(0), b.CreatePtrAdd(frame, b.getInt64(result / 2)));
                }
            }
        }
        SmallVector<Value*> inputs{frame};
        append_range(inputs, make_pointer_range(function.args()));
        for (Value* input : inputs) places[input] = reserve(layout.getTypeAllocSize(in_memory(input->getType())));
        add_blocks();

        b.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
        b.Insert(frame)->setOperand(0, b.getInt64(frame_bytes));
        frame->setAlignment(align);
        auto address = [&](Place place) { return b.CreatePtrAdd(frame, b.getInt64(place / 2)); };
        for (Value* input : inputs) store(b, input, address(places[input]));
        Type* pointer = b.getPtrTy();
        StringRef bytes(reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint64_t));
        b.CreateCall(FunctionType::get(b.getVoidTy(), {pointer, pointer, pointer}, false),
                     b.CreateIntToPtr(b.getInt64(reinterpret_cast<uint64_t>(run)), pointer),
                     {global(ConstantDataArray::getString(function.getContext(), bytes, false)), frame,
                      global(ConstantStruct::getAnon(function.getContext(), constants, true))});
        result_type->isVoidTy() ? b.CreateRetVoid() : b.CreateRet(load(b, result_type, address(result)));
        for (BasicBlock* block : old_blocks) block->dropAllReferences();
        for (BasicBlock* block : old_blocks) block->eraseFromParent();
    }
};

}  // namespace

extern "C" void thread_code(LLVMModuleRef module) {
    auto has_unknown_size = [](Instruction& inst) { return isa<AllocaInst>(inst) && !isa<Constant>(inst.getOperand(0)); };
    for (Function& function : *unwrap(module)) {
        if (function.isDeclaration() || any_of(instructions(function), has_unknown_size)) continue;
        simplify(function);
        Assembler(function).replace_body();
    }
}
